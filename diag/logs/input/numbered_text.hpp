#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "diag/logs/text/lines.hpp"

namespace fabscope::diag {

/// Text whose lines may no longer be those of its file.
struct NumberedText {
    std::string text;
    /// For each line of `text`, the line of the file where it begins.
    std::vector<std::uint32_t> source_lines;

    void add_line(std::string_view line, std::uint32_t source_line) {
        text.append(line).push_back('\n');
        source_lines.push_back(source_line);
    }
};

/// Without their newlines. Only a newline counts, as it does for an editor's line numbers.
inline std::vector<std::string_view> lines_in(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) lines.push_back(take_up_to(text, text.find('\n')));
    return lines;
}

}  // namespace fabscope::diag
