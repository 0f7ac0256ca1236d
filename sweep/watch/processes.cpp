#include "sweep/watch/processes.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "base/collections.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace fabscope::sweep::watch {
namespace {

/// From /proc/net/tcp's "0200000A:0016", whose 32-bit words are in the host's byte order.
Address address_in_table(std::string_view field) {
    auto address = *Address::parse("0.0.0.0");
    auto digits = field.substr(0, std::min<std::size_t>(field.find(':'), 32));
    for (; digits.size() >= 8; digits.remove_prefix(8)) {
        const auto word = to_number<std::uint32_t>(digits.substr(0, 8), 16).value_or(0);
        std::memcpy(&address.bytes.at(16 - digits.size() / 2), &word, sizeof word);
    }
    return address;
}

}  // namespace

std::string process_file(pid_t pid, std::string_view file) {
    return read_attribute(fmt::format("/proc/{}/{}", pid, file)).value_or("");
}

std::optional<Process> running_process(pid_t pid) {
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    const auto line = process_file(pid, "stat");
    const auto open = line.find('(');
    const auto close = line.rfind(')');
    if (open == std::string::npos || close == std::string::npos) return std::nullopt;
    const auto fields = split(line.substr(close + 1), " ");
    if (fields.size() < 2 || fields[0] == "Z" || fields[0] == "X") return std::nullopt;
    return Process{.pid = pid,
                   .parent = to_number<pid_t>(fields[1]).value_or(0),
                   .name = line.substr(open + 1, close - open - 1),
                   .state = fields[0].front()};
}

std::uint64_t pending_signals_in(std::string_view status) {
    for (const auto& line : split(status, "\n")) {
        const auto words = split(line, " \t");
        if (words.size() == 2 && words[0] == "ShdPnd:") {
            return to_number<std::uint64_t>(words[1], 16).value_or(0);
        }
    }
    return 0;
}

std::vector<TcpConnection> connections_in(std::string_view table) {
    std::vector<TcpConnection> connections;
    for (const auto& line : split(table, "\n")) {
        const auto fields = split(line, " ");
        const bool is_established = fields.size() > 9 && fields[3] == "01";
        if (!is_established) continue;
        connections.push_back({"socket:[" + fields[9] + "]", address_in_table(fields[2])});
    }
    return connections;
}

std::vector<int> numbered_entries(const std::string& folder) {
    std::vector<int> numbers;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(folder, failure), end; !failure && entry != end;
         entry.increment(failure)) {
        if (const auto number = to_number<int>(entry->path().filename().string())) {
            numbers.push_back(*number);
        }
    }
    return numbers;
}

std::vector<Process> descendants_of(pid_t ancestor) {
    std::map<pid_t, std::vector<Process>> children;
    for (const pid_t pid : numbered_entries("/proc")) {
        if (const auto process = running_process(pid))
            children[process->parent].push_back(*process);
    }
    auto found = std::exchange(children[ancestor], {});
    for (std::size_t next = 0; next < found.size(); ++next) {
        append(found, std::exchange(children[found[next].pid], {}));
    }
    return found;
}

void close_all_but(const std::vector<int>& kept) {
    for (const int descriptor : numbered_entries("/proc/self/fd")) {
        if (!contains(kept, descriptor)) close(descriptor);
    }
}

}  // namespace fabscope::sweep::watch
