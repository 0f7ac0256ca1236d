#include "diag/logs/scan/progress.hpp"

#include <algorithm>
#include <utility>

#include "diag/logs/text/lines.hpp"

namespace fabscope::diag {
namespace {

// These lines bypass the prefilter, so their cost is bounded. Past a bound, errors stand.
constexpr int max_lines_per_error = 20'000;
constexpr std::size_t max_progress_bytes_per_file = 8 << 20;

/// Where the `count`th newline from the end is.
std::size_t start_of_last_lines(std::string_view text, std::uint64_t count) {
    auto start = text.size();
    for (; count > 0 && start > 0; --count) {
        const auto newline = text.rfind('\n', start - 1);
        start = newline == std::string_view::npos ? 0 : newline;
    }
    return start;
}

/// Whether work is seen only after an error.
bool is_a_start(const Marks& before, const Marks& after) {
    const auto later = after.kinds();
    const auto goes_on = [&](const auto& kind) {
        const auto same = later.find(kind.first);
        return same != later.end() && same->second >= marks_that_show_a_start;
    };
    return after.show_a_start() && !before.hold_a_series() &&
           std::ranges::none_of(before.kinds(), goes_on);
}

}  // namespace

void Progress::begin_file() {
    marks_.clear();
    error_line_ = end_line_ = 0;
    lines_left_ = 0;
    file_bytes_left_ = max_progress_bytes_per_file;
    is_first_piece_ = true;
    wants_history_ = follows_start_up_ = false;
}

void Progress::note(const Rule& rule, std::uint64_t line) {
    if (rule.from_outside) {
        // A line that is an error too, as a killed task's is, may end only one of a script's steps.
        if (end_line_ == 0 || end_line_ == error_line_) end_line_ = line;
    } else if (rule.incidental) {
        // While lines are left, the history has been read already.
        wants_history_ = wants_history_ || lines_left_ == 0;
        lines_left_ = max_lines_per_error;
    } else if (tells_of_failure(rule)) {
        error_line_ = line;
    }
}

void Progress::read(std::string_view history, std::string_view text, std::uint64_t last_line) {
    if (end_line_ == 0) return read_work(history, text, last_line);
    // Steps below the job's end came out of a buffer.
    const auto end = std::exchange(end_line_, 0);
    if (error_line_ < end) {
        const auto stop = start_of_last_lines(text, last_line - end);
        read_work(history, text.substr(0, stop), end);
    } else {
        read_work(history, "", error_line_);
    }
    file_bytes_left_ = 0;
}

void Progress::read_work(std::string_view history, std::string_view text, std::uint64_t last_line) {
    const bool is_first = std::exchange(is_first_piece_, false);
    const bool wants_history = std::exchange(wants_history_, false);
    if (error_line_ == 0) {
        if (wants_history) take_marks(history);
        return take_marks(text);
    }
    const auto cut = start_of_last_lines(text, last_line - std::exchange(error_line_, 0));
    marks_.clear();
    lines_left_ = max_lines_per_error;
    take_marks(text.substr(cut));
    follows_start_up_ =
        is_first && !marks_.empty() && is_a_start(marks_in(text.substr(0, cut)), marks_);
}

void Progress::take_marks(std::string_view text) {
    while (!text.empty() && lines_left_ > 0 && file_bytes_left_ > 0 && !marks_.show_work()) {
        const auto line = take_first_line(text);
        --lines_left_;
        file_bytes_left_ -= std::min(file_bytes_left_, line.size() + 1);
        marks_.take(line);
    }
}

Marks Progress::marks_in(std::string_view text) const {
    auto marks = marks_;
    marks.clear();
    while (!text.empty() && !marks.show_work()) marks.take(take_first_line(text));
    return marks;
}

}  // namespace fabscope::diag
