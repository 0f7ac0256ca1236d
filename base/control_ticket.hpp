#pragma once

// The control channel joins fabscope to the workers that a launcher started for it.
// A worker opens with "WORKER_SECRET JOB\n" and fabscope answers "SERVER_SECRET\n", so that each
// knows the other before anything is obeyed. What follows is in results/messages.hpp.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.hpp"

namespace fabscope {

/// Every launcher forwards this variable unasked, and none puts it on a command line:
/// Open MPI because of its prefix, and the others because they forward everything.
inline constexpr const char* ticket_variable = "OMPI_FABSCOPE_CONTROL";

/// All that a worker needs to call back.
struct ControlTicket {
    std::string worker_secret;
    std::string server_secret;
    /// Which launch the worker belongs to.
    int job = 0;
    std::string server_hostname;
    int port = 0;
    /// The best first.
    std::vector<Address> addresses;

    std::string text() const;
    static std::optional<ControlTicket> parse(std::string_view text);

    /// The line that a worker opens with, without its newline.
    std::string greeting() const;
    /// The job of the caller who opened with `line`, or nothing if it is a stranger.
    std::optional<int> job_of_caller(std::string_view line) const;
};

/// 128 random bits, in hexadecimal.
std::string new_secret();

/// Takes the same time wherever the two differ.
bool secrets_match(std::string_view given, std::string_view expected);

}  // namespace fabscope
