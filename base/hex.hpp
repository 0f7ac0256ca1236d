#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fabscope {

/// Two lower-case digits for each byte.
std::string to_hex(std::span<const std::byte> bytes);

/// Throws InputError unless all of `hex` is pairs of digits.
std::vector<std::byte> from_hex(std::string_view hex);

}  // namespace fabscope
