#include "diag/logs/input/restoring.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <numeric>
#include <utility>

#include "diag/logs/input/labels.hpp"
#include "diag/logs/input/lost_breaks.hpp"
#include "diag/logs/input/saved_mail.hpp"
#include "diag/logs/input/task_results.hpp"
#include "diag/logs/input/wrapping.hpp"
#include "diag/logs/text/cleaning.hpp"

namespace fabscope::diag {
namespace {

NumberedText as_it_is(std::string_view text) {
    NumberedText numbered{std::string(text), std::vector<std::uint32_t>(count_newlines(text) + 1)};
    std::iota(numbered.source_lines.begin(), numbered.source_lines.end(), 1);
    return numbered;
}

/// Every short file passes through here, and this spares most of them the patterns.
bool has_any(std::string_view text, std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(marks, [&](auto mark) { return mentions(text, mark); });
}

/// Editors, pagers and syslog spell out the escape character, and browsers drop it.
bool remove_spelt_terminal_codes(std::string& text) {
    // The group keeps a duration, such as "[35ms]".
    static const Pattern colour(
        R"((\[\d+m(?:s|in)\])|(?:\^\[|#033|ESC|\xe2\x90\x9b|\xef\xbf\xbd)\[[\d;]*[mK]|)"
        R"(\[\d\d?(?:;\d{1,3})*m)");
    static const Pattern carriage_return(R"((?m)(?:\^M|#015)+$)");
    const bool had_returns = has_any(text, {"^M", "#015"}) && carriage_return.replace_in(text, "");
    const bool has_reset = has_any(text, {"[0m", "[00m", "[39m", "^[[m", "#033[m", "ESC[m"});
    return (has_reset && colour.replace_in(text, R"(\1)")) || had_returns;
}

/// Forums and ticket systems put a backslash before what Markdown would take for its own.
bool remove_markdown_escapes(std::string& text) {
    static const Pattern escaped_name(R"([[:alnum:]]\\_[[:alnum:]]|(?m)^\\\[.*\\\] )");
    static const Pattern escape(R"(\\([_*<>\[\]#|~-]))");
    return has_any(text, {"\\_", "\\] "}) && escaped_name.found_in(text) &&
           escape.replace_in(text, R"(\1)");
}

/// As in a list's archive or a CI server's page, saved as it was sent.
bool decode_html_entities(std::string& text) {
    // The ampersand comes last, so that nothing is decoded twice.
    static const std::array<std::pair<Pattern, std::string_view>, 6> entities{{
        {Pattern("&lt;"), "<"},
        {Pattern("&gt;"), ">"},
        {Pattern("&(?:quot|#0?34);"), "\""},
        {Pattern("&(?:apos|#0?39|#x27);"), "'"},
        {Pattern("&(?:nbsp|#160);"), " "},
        {Pattern("&amp;"), "&"},
    }};
    if (!has_any(text, {"&lt;", "&gt;", "&quot;", "&apos;", "&nbsp;", "&amp;", "&#"})) return false;
    bool is_changed = false;
    for (const auto& [entity, character] : entities)
        is_changed |= entity.replace_in(text, character);
    return is_changed;
}

/// A mail program or a web form may take a CR and its LF for two line breaks.
bool remove_double_spacing(NumberedText& copy) {
    constexpr std::size_t spaced_lines_to_each_other = 4;
    if (!mentions(copy.text, "\n\n")) return false;
    const auto lines = lines_in(copy.text);
    const auto follows_text = [&](std::size_t index) {
        return index > 0 && !lines[index - 1].empty();
    };
    std::size_t spaced = 0;
    std::size_t unspaced = 0;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        if (follows_text(index)) ++(lines[index].empty() ? spaced : unspaced);
    }
    // Prose may stand above and below.
    if (spaced <= spaced_lines_to_each_other * unspaced) return false;
    NumberedText single;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        if (!lines[index].empty() || !follows_text(index))
            single.add_line(lines[index], copy.source_lines[index]);
    }
    copy = std::move(single);
    return true;
}

}  // namespace

std::optional<NumberedText> restored(std::string_view copy, const Catalogue& catalogue,
                                     const LiteralSearch& search) {
    auto decoded = without_quoted_printable(copy);
    bool is_changed = decoded.has_value();
    auto log = decoded ? std::move(*decoded) : as_it_is(copy);
    log.text.resize(clean_in_place(log.text));
    is_changed |= remove_spelt_terminal_codes(log.text);
    is_changed |= remove_markdown_escapes(log.text);
    is_changed |= decode_html_entities(log.text);
    is_changed |= remove_double_spacing(log);
    is_changed |= remove_common_label(log.text);
    is_changed |= unfold_task_results(log);
    is_changed |= break_up_longest_line(log);
    if (auto whole = unwrapped(log, catalogue, search)) return whole;
    return is_changed ? std::optional(std::move(log)) : std::nullopt;
}

}  // namespace fabscope::diag
