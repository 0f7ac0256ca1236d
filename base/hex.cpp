#include "base/hex.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fabscope {

std::string to_hex(std::span<const std::byte> bytes) {
    std::string hex;
    for (const auto byte : bytes) hex += fmt::format("{:02x}", std::to_integer<unsigned>(byte));
    return hex;
}

std::vector<std::byte> from_hex(std::string_view hex) {
    std::vector<std::byte> bytes;
    for (std::size_t at = 0; at < hex.size(); at += 2) {
        const auto digits = hex.substr(at, 2);
        const auto value = to_number<std::uint8_t>(digits, 16);
        if (!value || digits.size() != 2) {
            throw InputError(fmt::format("'{}' is not a byte in hexadecimal", printable(digits)));
        }
        bytes.push_back(std::byte{*value});
    }
    return bytes;
}

}  // namespace fabscope
