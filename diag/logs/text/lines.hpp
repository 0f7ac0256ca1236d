#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "diag/logs/text/cleaning.hpp"

namespace fabscope::diag {

/// Takes the line that ends at `line_break` off `text`.
inline std::string_view take_up_to(std::string_view& text, std::size_t line_break) {
    const auto line = text.substr(0, line_break);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

/// Takes a line off `text`. A progress bar ends each of its lines with CR alone.
inline std::string_view take_first_line(std::string_view& text) {
    const auto is_break = [](char byte) { return byte == '\n' || byte == '\r'; };
    return take_up_to(text, std::ranges::find_if(text, is_break) - text.begin());
}

/// Those that are not blank.
inline std::vector<std::string_view> filled_lines_in(std::string_view text) {
    std::vector<std::string_view> lines;
    // Few texts hold a CR, and one byte is far quicker to find than either of two.
    const bool has_returns = mentions(text, "\r");
    while (!text.empty()) {
        const auto line = has_returns ? take_first_line(text) : take_up_to(text, text.find('\n'));
        if (!trim(line).empty()) lines.push_back(line);
    }
    return lines;
}

/// How many newlines lie between a line of `text` and its end.
inline std::uint64_t lines_after(std::string_view line, std::string_view text) {
    return count_newlines(text.substr(line.data() - text.data()));
}

inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// A key shared by all lines of one kind, which differ only in their numbers.
inline std::string without_digits(std::string_view line) {
    std::string words(line);
    std::erase_if(words, [](char byte) { return is_digit(byte); });
    return words;
}

}  // namespace fabscope::diag
