#include "base/control_ticket.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace fabscope {

std::string ControlTicket::text() const {
    Strings fields{worker_secret, server_secret, std::to_string(job), server_hostname,
                   std::to_string(port)};
    for (const auto& address : addresses) fields.push_back(address.text());
    return join(fields, "/");
}

std::optional<ControlTicket> ControlTicket::parse(std::string_view text) {
    constexpr std::size_t first_address = 5;
    const auto fields = split(text, "/");
    if (fields.size() < first_address) return std::nullopt;
    const auto job = to_number<int>(fields[2]);
    const auto port = to_number<std::uint16_t>(fields[4]);
    if (!job || !port) return std::nullopt;
    ControlTicket ticket{.worker_secret = fields[0],
                         .server_secret = fields[1],
                         .job = *job,
                         .server_hostname = fields[3],
                         .port = *port};
    for (auto field = fields.begin() + first_address; field != fields.end(); ++field) {
        const auto address = Address::parse(*field);
        if (!address) return std::nullopt;
        ticket.addresses.push_back(*address);
    }
    return ticket;
}

std::string ControlTicket::greeting() const { return fmt::format("{} {}", worker_secret, job); }

std::optional<int> ControlTicket::job_of_caller(std::string_view line) const {
    const auto words = split(line, " ");
    if (words.size() != 2 || !secrets_match(words[0], worker_secret)) return std::nullopt;
    return to_number<int>(words[1]);
}

std::string new_secret() {
    std::array<std::uint64_t, 2> bits{};
    if (getentropy(bits.data(), sizeof bits) != 0) throw Error(with_errno("cannot make a secret"));
    return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

bool secrets_match(std::string_view given, std::string_view expected) {
    if (given.size() != expected.size()) return false;
    int difference = 0;
    for (std::size_t at = 0; at < given.size(); ++at) difference |= given[at] ^ expected[at];
    return difference == 0;
}

}  // namespace fabscope
