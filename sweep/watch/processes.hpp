#pragma once

// This host's processes, as /proc shows them.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.hpp"

namespace fabscope::sweep::watch {

struct Process {
    pid_t pid = 0;
    pid_t parent = 0;
    /// At most 15 bytes of the program's name.
    std::string name;
    /// "R", "S", "D", "T" and so on.
    char state = 0;
};

/// Nothing once it has exited, even if it is yet to be waited for.
std::optional<Process> running_process(pid_t pid);

/// The running children of `ancestor`, then theirs, and so on.
std::vector<Process> descendants_of(pid_t ancestor);

/// The first megabyte of /proc/PID/`file`, or "" if it cannot be read.
std::string process_file(pid_t pid, std::string_view file);

/// The signals that wait for a whole process, from its `status` file. Bit 0 is signal 1.
std::uint64_t pending_signals_in(std::string_view status);

struct TcpConnection {
    /// What its descriptor links to, such as "socket:[41]".
    std::string file;
    Address peer;
};

/// The established ones, from a process's `net/tcp` or `net/tcp6`.
std::vector<TcpConnection> connections_in(std::string_view table);

/// The numbers that are names in a folder such as /proc.
std::vector<int> numbered_entries(const std::string& folder);

/// Closes every descriptor of this process but `kept`.
void close_all_but(const std::vector<int>& kept);

}  // namespace fabscope::sweep::watch
