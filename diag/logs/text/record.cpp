#include "diag/logs/text/record.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "diag/logs/text/lines.hpp"
#include "diag/logs/text/pattern.hpp"

namespace fabscope::diag {
namespace {

bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
bool is_name_byte(char byte) {
    return is_digit(byte) || is_letter(byte) || byte == '-' || byte == '.' || byte == '_';
}

/// Headers are read by hand because a flood of errors has one on every line, and a regular
/// expression with captures costs twenty times as much.
class Cursor {
public:
    explicit Cursor(std::string_view text) : rest_(text) {}

    const char* position() const { return rest_.data(); }

    bool take(char byte) {
        if (!rest_.starts_with(byte)) return false;
        rest_.remove_prefix(1);
        return true;
    }
    template <class Predicate>
    std::string_view take_while(Predicate wanted) {
        constexpr std::size_t max_field_bytes = 255;
        const auto limit = std::min(rest_.size(), max_field_bytes);
        std::size_t length = 0;
        while (length < limit && wanted(rest_[length])) ++length;
        const auto taken = rest_.substr(0, length);
        rest_.remove_prefix(length);
        return taken;
    }
    void skip_spaces() {
        take_while([](char byte) { return byte == ' '; });
    }
    bool take_number(std::uint32_t& value, std::size_t min_digits = 1) {
        constexpr std::size_t max_digits = 10;
        const auto limit = std::min(rest_.size(), max_digits + 1);
        std::size_t digits = 0;
        std::uint32_t number = 0;
        for (; digits < limit && is_digit(rest_[digits]); ++digits)
            number = number * 10 + static_cast<std::uint32_t>(rest_[digits] - '0');
        rest_.remove_prefix(digits);
        value = number;
        return digits >= min_digits && digits <= max_digits;
    }

private:
    std::string_view rest_;
};

/// "2025-09-11-01:20:11.205.229", or with a space after the date.
bool take_cann_time(Cursor& cursor, Header& header) {
    const char* start = cursor.position();
    std::array<std::uint32_t, 8> part{};
    constexpr std::string_view separators = "---::..";
    for (std::size_t index = 0; index < part.size(); ++index) {
        if (index > 0 && !cursor.take(separators[index - 1]) && !cursor.take(' ')) return false;
        if (!cursor.take_number(part[index], 2) || part[index] > 9999) return false;
    }
    using namespace std::chrono;
    const year_month_day date{year(static_cast<int>(part[0])), month(part[1]), day(part[2])};
    if (!date.ok()) return false;
    const auto days_since_1970 = static_cast<double>(sys_days(date).time_since_epoch().count());
    header.seconds = days_since_1970 * 86400 + part[3] * 3600 + part[4] * 60 + part[5] +
                     part[6] * 1e-3 + part[7] * 1e-6;
    header.clock = Clock::cann_local;
    header.time_text = {start, cursor.position()};
    return true;
}

/// "ERROR] HCCL(41,python):TIME", with any of the spaces that editors add or drop.
bool take_cann_header(Cursor& cursor, Header& header) {
    constexpr std::array<std::string_view, 5> levels{"ERROR", "INFO", "WARNING", "DEBUG", "EVENT"};
    if (!contains(levels, cursor.take_while(is_letter)) || !cursor.take(']')) return false;
    cursor.skip_spaces();
    if (cursor.take_while(is_name_byte).empty() || !cursor.take('(')) return false;
    cursor.take('-');
    if (!cursor.take_number(header.pid) || !cursor.take(',')) return false;
    // A name may hold colons, as Ray's workers' do, and the time may stand inside the parenthesis.
    for (int colons = 0; colons < 8; ++colons) {
        cursor.take_while([](char byte) { return byte != ':'; });
        if (!cursor.take(':')) return false;
        cursor.skip_spaces();
        if (take_cann_time(cursor, header)) return true;
    }
    return false;
}

/// "2026-01-02T03", which begins a time such as Slurm puts in brackets.
bool is_date_and_hour(std::string_view text) {
    const auto hour = text.find('T');
    return hour != text.npos && hour >= std::string_view("01-02").size() &&
           text.size() == hour + 3 && text.find_first_not_of("0123456789-T") == text.npos;
}

/// Clouds name hosts so, as in "10-0-3-11". With dots it is more often a peer and its port.
bool is_address_with_dashes(std::string_view name) {
    const auto parts = split(name, "-");
    return parts.size() == 4 && std::ranges::all_of(parts, [](const auto& part) {
               return to_number<std::uint8_t>(part).has_value();
           });
}

/// Times, places in the source and a record's fields stand in such brackets too.
bool may_be_a_host(std::string_view name) {
    constexpr std::array<std::string_view, 6> sources{".c", ".cc", ".cpp", ".h", ".py", ".cu"};
    constexpr std::array<std::string_view, 12> fields{"pid",   "tid",  "thread", "id",
                                                      "rank",  "port", "size",   "len",
                                                      "count", "code", "line",   "step"};
    if (name.starts_with('-') || contains(fields, lower_case(name))) return false;
    if (std::ranges::none_of(name, is_letter)) return is_address_with_dashes(name);
    return !is_date_and_hour(name) &&
           std::ranges::none_of(sources, [&](auto suffix) { return name.ends_with(suffix); });
}

/// "node1:4061]" of Open MPI, or "node1:4061 :0]" and "node1:4061:0:4061]" of UCX.
bool take_process_tag(Cursor& cursor, Header& header) {
    const auto host = cursor.take_while(is_name_byte);
    if (!cursor.take(':') || !cursor.take_number(header.pid)) return false;
    const auto pid_width =
        static_cast<std::size_t>(cursor.position() - host.data()) - host.size() - 1;
    cursor.skip_spaces();
    const bool has_thread = cursor.take(':');
    if (has_thread) cursor.take_while([](char byte) { return is_name_byte(byte) || byte == ':'; });
    // Open MPI pads the pid to five digits, which tells its tag from "[file.cc:113]" and
    // "[rank:3]".
    if (!cursor.take(']') || (!has_thread && pid_width < 5)) return false;
    // Behind UCX's time, even a plain number is a host's name.
    const bool is_a_number = !host.empty() && std::ranges::none_of(host, is_letter);
    if (!may_be_a_host(host) && !(is_a_number && header.clock != Clock::none)) return false;
    header.host = host;
    return true;
}

/// "1735826843.548901".
bool take_unix_time(Cursor& cursor, Header& header) {
    const char* start = cursor.position();
    std::uint32_t whole = 0;
    std::uint32_t micro = 0;
    if (!cursor.take_number(whole, 9) || !cursor.take('.') || !cursor.take_number(micro, 6))
        return false;
    header = {.clock = Clock::unix_time,
              .seconds = whole + micro * 1e-6,
              .time_text = {start, cursor.position()}};
    return true;
}

/// "TIME] [node1:4061:0]".
bool take_ucx_header(Cursor& cursor, Header& header) {
    if (!take_unix_time(cursor, header) || !cursor.take(']')) return false;
    cursor.skip_spaces();
    return cursor.take('[') && take_process_tag(cursor, header);
}

/// Reads the header whose '[' is just before `rest`, and moves past it.
std::optional<Header> take_header(std::string_view& rest) {
    for (const auto take : {take_ucx_header, take_cann_header, take_process_tag}) {
        Cursor cursor(rest);
        Header header;
        if (!take(cursor, header)) continue;
        rest.remove_prefix(cursor.position() - rest.data());
        return header;
    }
    return std::nullopt;
}

void split_at_headers(std::string_view text, std::vector<Record>& records) {
    std::size_t start = 0;
    std::size_t header_end = 0;
    Header current;
    for (auto bracket = text.find('['); bracket != text.npos;) {
        auto rest = text.substr(bracket + 1);
        const auto header = take_header(rest);
        // What stands before the first header is a launcher's or a tool's prefix, unless it is
        // long.
        constexpr std::size_t max_prefix_bytes = 200;
        if (header && (header_end > 0 || bracket > max_prefix_bytes)) {
            // The "PATH:LINE:" that grep wrote belongs to the record after it.
            const auto space = text.substr(header_end, bracket - header_end).rfind(' ');
            const auto after_space =
                space == text.npos ? (header_end == 0 ? 0 : bracket) : header_end + space + 1;
            const auto cut = text[bracket - 1] == ':' ? after_space : bracket;
            records.push_back({text.substr(start, cut - start), current});
            start = cut;
        }
        if (header) {
            current = *header;
            header_end = text.size() - rest.size();
        }
        bracket = text.find('[', text.size() - rest.size());
    }
    records.push_back({text.substr(start), current});
}

bool is_generic_folder(std::string_view name) {
    constexpr std::array<std::string_view, 16> generic{
        "plog",        "debug",        "run",  "security", "log", "logs", "ascend", "ascend_log",
        "process_log", "err_log_info", "root", "home",     "var", "tmp",  ".",      ".."};
    const bool is_date = name.size() >= 8 && name.starts_with("20") &&
                         name.find_first_not_of("0123456789-_") == std::string_view::npos;
    return contains(generic, lower_case(name)) || name.starts_with("device-") || is_date ||
           !std::ranges::all_of(name, is_name_byte);
}

}  // namespace

void split_records(std::string_view line, std::vector<Record>& records) {
    records.clear();
    for (std::size_t start = 0; start < line.size();) {
        const auto piece = line.substr(start, line.find('\r', start) - start);
        split_at_headers(piece, records);
        start += piece.size() + 1;
    }
}

Header header_of(std::string_view line) {
    std::vector<Record> records;
    split_records(line, records);
    return records.empty() ? Header{} : records.front().header;
}

std::optional<double> seconds_in(std::string_view time_text, Clock clock) {
    Cursor cursor(time_text);
    Header header;
    const bool is_time = clock == Clock::cann_local ? take_cann_time(cursor, header)
                                                    : take_unix_time(cursor, header);
    if (!is_time || header.time_text.size() != time_text.size()) return std::nullopt;
    return header.seconds;
}

std::string printing_host(const Record& record) {
    // mpirun counts the ranks that repeated a message, wherever they run.
    if (mentions(record.text, " sent help message ")) return "";
    if (!record.header.host.empty()) return short_host(record.header.host);
    if (record.header.clock == Clock::cann_local) {
        const auto prefix =
            record.text.substr(0, record.header.time_text.data() - record.text.data());
        const auto path = prefix.substr(0, prefix.find(".log"));
        return path == prefix ? "" : host_of_cann_path(path.substr(path.find_last_of(" :") + 1));
    }
    static const std::array shapes{
        Pattern(R"((?P<host>\w[\w.-]*):\d+:\d+ \[\d+\] (?:\S+ )?NCCL )"),
        Pattern(R"(\[(?:proxy:[\d:]+|mpiexec)@(?P<host>\w[\w.-]*)\])"),
        Pattern(R"(\[(?P<host>\w[\w.-]*)\]\[\[\d+,\d+\],\d+\])"),
        Pattern(R"(slurmstepd-(?P<host>\w[\w.-]*): )"),
        Pattern(R"(error: +(?P<host>\w[\w.-]*) \[\d+\] pmixp_)"),
        Pattern(R"( \d{4}\] \[(?P<host>\w[\w.-]*)\] (?:- Abort|Fatal))"),
        Pattern(
            R"((?P<host>\w[\w.-]*?)(?:\.\d+|:rank\d+(?:\.\w+)?:|:pid\d+(?:\.\w+)?:) ?(?:PSM|hfi_|psm))"),
    };
    Captures captures;
    for (const auto& shape : shapes) {
        if (shape.capture(record.text, captures)) break;
    }
    return short_host(captures["host"]);
}

bool is_cann_log(std::string_view path) {
    const auto name = file_name_in(path);
    return name.starts_with("plog-") || name.starts_with("device-");
}

std::string host_of_cann_path(std::string_view path) {
    if (!is_cann_log(path)) return "";
    auto folders = split(path, "/");
    folders.pop_back();
    // One folder of loose files may be named anything.
    if (folders.size() < 2) return "";
    for (; !folders.empty(); folders.pop_back()) {
        const bool is_user = folders.size() > 1 && folders[folders.size() - 2] == "home";
        if (!is_user && !is_generic_folder(folders.back())) return folders.back();
    }
    return "";
}

std::string short_host(std::string_view name) {
    const auto first = name.substr(0, name.find('.'));
    const bool is_address = mentions(name, ":") || std::ranges::all_of(first, is_digit);
    return std::string(is_address ? name : first);
}

}  // namespace fabscope::diag
