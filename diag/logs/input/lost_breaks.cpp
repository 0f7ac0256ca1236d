#include "diag/logs/input/lost_breaks.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "diag/logs/text/pattern.hpp"

namespace fabscope::diag {
namespace {

/// As JSON and Python's `repr` write a string. Empty unless it holds several lines.
std::string unescaped(std::string_view line) {
    constexpr std::array<std::pair<std::string_view, char>, 8> escapes{{
        {R"(\n)", '\n'},
        {R"(\r)", '\r'},
        {R"(\t)", '\t'},
        {R"(\")", '"'},
        {R"(\')", '\''},
        {R"(\\)", '\\'},
        {R"(\u001b)", '\033'},
        {R"(\x1b)", '\033'},
    }};
    std::string text;
    for (auto at = line.find('\\'); at != line.npos; at = line.find('\\')) {
        text += line.substr(0, at);
        line.remove_prefix(at);
        const auto* escape = std::ranges::find_if(
            escapes, [&](const auto& known) { return line.starts_with(known.first); });
        text += escape == escapes.end() ? '\\' : escape->second;
        line.remove_prefix(escape == escapes.end() ? 1 : escape->first.size());
    }
    text += line;
    text.resize(clean_in_place(text));
    // One may be a part of a message, as in a file's name or an assertion.
    if (count_newlines(text) < 2) return "";
    const auto last_break = text.rfind('\n');
    // The closing quotation mark is no line of the job's.
    if (text.find_first_not_of(R"("',)]} )", last_break + 1) == text.npos) text.resize(last_break);
    return text;
}

/// What a program quotes below the level of an error is its data, or something that it handled.
/// So is a command in a script's trace.
bool quotes_in_a_mild_record(std::string_view line) {
    static const Pattern mild(
        R"(^[^"'\\]*(?:\b(?:INFO|DEBUG|WARN(?:ING)?)\b|[a-z]Warning: )[^\\]*["']|)"
        R"("level\w*": ?"(?i:info|debug|warn)|^\++ )");
    return mild.found_in(line);
}

/// Breaks it before the words that only ever begin a line. Empty if it has few, as a long
/// warning that names an exception does.
std::string broken_at_known_starts(std::string_view line) {
    static const Pattern start(
        R"(([^\s:\]]) +((?:srun|sbatch|slurmstepd(?:-[\w.-]+)?|forrtl|ssh): |\S+: line \d+: |)"
        R"(\[[\w@.-]+,\d+\]<std(?:out|err)>:|\[(?:mpiexec|proxy:[\d:]+)@|\[rank\d+\]:|)"
        R"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} |Abort\(\d+\) on node|terminate called |)"
        R"(Traceback \(most recent|[A-Z]\w*Error: |Fortran runtime error: ))");
    static const Pattern ruler(R"( *([-=]{70,}) *)");
    constexpr std::size_t min_breaks = 3;
    // Its traceback would be passed over, and with it whatever is still joined to that.
    if (mentions(line, "--- Logging error ---") || mentions(line, "Exception ignored ")) return "";
    std::string text(line);
    start.replace_in(text, "\\1\n\\2");
    ruler.replace_in(text, "\n\\1\n");
    return count_newlines(text) < min_breaks ? "" : text;
}

}  // namespace

bool break_up_longest_line(NumberedText& copy) {
    // A launcher's or a library's own lines may be nearly this long.
    constexpr std::size_t min_bytes = 300;
    // A line of over half the text holds its middle.
    const std::string_view text = copy.text;
    const auto start = text.rfind('\n', text.size() / 2) + 1;
    const auto line = text.substr(start, text.find('\n', start) - start);
    if (2 * line.size() <= text.size() || mentions(line, "\r")) return false;
    auto pieces = unescaped(line);
    if (!pieces.empty() && quotes_in_a_mild_record(line)) return false;
    if (pieces.empty() && line.size() >= min_bytes) pieces = broken_at_known_starts(line);
    if (pieces.empty()) return false;
    const auto place = copy.source_lines.begin() + std::ranges::count(text.substr(0, start), '\n');
    copy.source_lines.insert(place, count_newlines(pieces), std::uint32_t{*place});
    copy.text.replace(start, line.size(), pieces);
    return true;
}

}  // namespace fabscope::diag
