#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "diag/logs/cleaning.hpp"

namespace fabscope::diag {

/// The lines that a log ends with, but for blank ones.
inline std::vector<std::string_view> lines_of_ending(std::string_view ending) {
    std::vector<std::string_view> lines;
    while (!ending.empty()) {
        const auto line = ending.substr(0, ending.find_first_of("\r\n"));
        if (!trim(line).empty()) lines.push_back(line);
        ending.remove_prefix(std::min(ending.size(), line.size() + 1));
    }
    return lines;
}

/// How many newlines lie between one of those lines and the end.
inline std::uint64_t lines_after(std::string_view line, std::string_view ending) {
    return count_newlines(ending.substr(line.data() - ending.data()));
}

}  // namespace fabscope::diag
