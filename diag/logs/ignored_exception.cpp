#include "diag/logs/ignored_exception.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "diag/logs/pattern.hpp"

namespace fabscope::diag {
namespace {

/// What PyTorch, `srun -l` or `--tag-output` put before a line. Empty if none did.
std::string rank_label_of(std::string_view line) {
    static const Pattern label(R"((?P<label>^ *\d+: (?:\[rank\d+\])?|\[rank\d+\]|\[[\d,]+\]<std))");
    Captures captures;
    if (label.found_in(line)) label.capture(line, captures);
    return std::string(captures["label"]);
}

}  // namespace

void blank_traceback_of(std::string_view announcement, std::span<char> following) {
    static const Pattern heading(R"(Traceback \(most recent call last\))");
    static const Pattern frame(R"(File "[^"]+", line \d+)");
    static const Pattern exception(
        R"((?:^|[\s>:])[\w.]*[a-zOS](?:Error|Exception|Exit)(?::|\s*$))");
    // Python carries on, but the job's output is lost.
    static const Pattern lost_output("No space left on device|Disk quota exceeded");
    // Each bound keeps an announcement whose traceback was cut from hiding a later, real one.
    constexpr int max_lines_to_heading = 8;
    constexpr int max_lines = 200;
    const auto rank = rank_label_of(announcement);
    bool has_begun = false;
    bool is_source_line = false;
    for (int lines = 0; !following.empty(); ++lines) {
        if (lines == (has_begun ? max_lines : max_lines_to_heading)) return;
        const auto bytes = following.first(std::ranges::find(following, '\n') - following.begin());
        following = following.subspan(std::min(following.size(), bytes.size() + 1));
        const std::string_view line(bytes.data(), bytes.size());
        if (rank_label_of(line) != rank) continue;
        const bool is_last = exception.found_in(line) && !line.ends_with(':');
        if (is_last && (!has_begun || lost_output.found_in(line))) return;
        if (!has_begun) {
            has_begun = heading.found_in(line);
            if (has_begun) std::ranges::fill(bytes, ' ');
            continue;
        }
        const bool is_frame = frame.found_in(line);
        if (std::exchange(is_source_line, is_frame) || is_frame || is_last)
            std::ranges::fill(bytes, ' ');
        if (is_last) return;
    }
}

}  // namespace fabscope::diag
