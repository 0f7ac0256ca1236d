// The small languages of base/.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/address.hpp"
#include "base/channel.hpp"
#include "base/control_ticket.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hex.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/output_capture.hpp"
#include "base/shell.hpp"
#include "base/units.hpp"
#include "tests/fuzz/targets.hpp"

namespace fabscope::fuzz {
namespace {

void require_folds_back(Strings hosts) {
    require(!hosts.empty() && hosts.size() <= max_hosts, "the hosts are within the limit");
    for (const auto& host : hosts) {
        require(shell_quote(host) == host && !host.starts_with('-'), "a host is a plain word");
    }
    Strings again;
    try {
        again = expand_hostlist(fold_hostlist(hosts));
    } catch (const InputError&) {
        require(false, "a folded list is valid");
    }
    std::ranges::sort(hosts);
    std::ranges::sort(again);
    require(again == hosts, "a folded list expands to the same hosts");
}

void fuzz_hostlist(std::string_view input) {
    // Names in logs and runs are folded without being checked.
    fold_hostlist(pieces_of(input, ','));
    require_folds_back(expand_hostlist(input));
}

void fuzz_hostfile(std::string_view input) {
    const auto hosts = parse_hostfile(input);
    require(parse_hostfile(join(hosts, " slots=2\r\n")) == hosts, "a host file can be rewritten");
    require_folds_back(hosts);
}

void fuzz_units(std::string_view input) {
    if (input.starts_with('s')) {
        const auto seconds = parse_seconds(input.substr(1));
        require(seconds > Seconds{} && !format_duration(seconds).empty(), "time is positive");
    } else if (input.starts_with('c')) {
        const int count = parse_count(input.substr(1), 1, 4096);
        require(count >= 1 && count <= 4096, "a count is in range");
    } else {
        const auto sizes = parse_size_range(input).sizes();
        require(!sizes.empty() && sizes.back() <= max_message_bytes, "sizes are in range");
        require(parse_size(std::to_string(sizes.back())) == sizes.back(), "a size reads back");
    }
}

void fuzz_shell(std::string_view input) {
    const auto words = pieces_of(input, ',');
    try {
        require(shell_split(shell_line(words)) == words, "quoted words split back");
    } catch (const InputError&) {
        require(false, "quotes are closed");
    }
    shell_split(input);
}

void fuzz_address(std::string_view input) {
    if (const auto address = Address::parse(input)) {
        require(Address::parse(address->text()) == address, "an address reads back");
    }
    if (const auto subnet = Subnet::parse(input)) {
        const auto network = Subnet::parse(subnet->network());
        require(network && network->contains(subnet->address), "a network holds its address");
    }
}

void fuzz_text(std::string_view input) {
    const auto safe = printable(input);
    require_safe_for_terminal(safe);
    require(printable(safe) == safe, "printable text stays as it is");
    require(parse_json(json_line(safe)) == safe, "printable text is UTF-8");
    wrap(safe, 20);
    closest_word(input, {"sweep", "--ranks-per-host"});
    read_text_file(scratch().write("text", input), 4 * KiB);
}

void fuzz_json(std::string_view input) {
    const auto value = parse_json(input);
    require(Json::accept(input), "only JSON is accepted");
    require(json_line(value) == json_line(Json::parse(input)), "it reads as the library reads it");
}

void fuzz_ticket(std::string_view input) {
    const auto ticket = ControlTicket::parse(input);
    if (!ticket) return;
    const auto again = ControlTicket::parse(ticket->text());
    require(again && again->text() == ticket->text(), "a ticket reads back");
}

void fuzz_greeting(std::string_view input) {
    ControlTicket ticket{.worker_secret = "0123456789abcdef0123456789abcdef"};
    const auto job = ticket.job_of_caller(input);
    if (!job) return;
    require(trim(input).starts_with(ticket.worker_secret), "only the secret's holder is admitted");
    ticket.job = *job;
    require(ticket.job_of_caller(ticket.greeting()) == job, "a greeting reads back");
}

void fuzz_hex(std::string_view input) {
    require(to_hex(from_hex(input)) == lower_case(input), "every digit is read");
}

/// A form feed marks where one read ends.
void fuzz_stream(std::string_view input) {
    constexpr std::size_t longest_line = 64;
    LineBuffer lines;
    OutputCapture capture(longest_line);
    std::string sent;
    bool is_open = true;
    for (const auto& piece : pieces_of(input, '\f')) {
        capture.add(piece);
        is_open = is_open && lines.add(piece, longest_line);
        sent += piece;
    }
    std::string received;
    while (const auto line = lines.next()) {
        require(line->size() <= longest_line, "a line is within the limit");
        received += *line + '\n';
    }
    require(sent.starts_with(received), "lines arrive as they were sent");
    require(capture.dropped_bytes() > 0 || capture.text().size() >= sent.size(),
            "no output is lost in silence");
}

}  // namespace

Targets base_targets() {
    return {{"hostlist", fuzz_hostlist},
            {"hostfile", fuzz_hostfile},
            {"units", fuzz_units},
            {"shell", fuzz_shell},
            {"address", fuzz_address},
            {"text", fuzz_text},
            {"json", fuzz_json},
            {"ticket", fuzz_ticket},
            {"stream", fuzz_stream},
            {"greeting", fuzz_greeting},
            {"hex", fuzz_hex}};
}

}  // namespace fabscope::fuzz
