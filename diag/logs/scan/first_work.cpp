#include "diag/logs/scan/first_work.hpp"

#include <algorithm>

#include "diag/logs/text/lines.hpp"

namespace fabscope::diag {

void FirstWork::begin_file() {
    // These lines bypass the prefilter, so their cost is bounded. Past the bound, errors stand.
    constexpr std::size_t max_bytes = 256 << 10;
    marks_.clear();
    error_lines_.clear();
    last_error_ = 0;
    other_error_.reset();
    line_ = 1;
    bytes_since_error_ = 0;
    bytes_left_ = max_bytes;
    exceeds_a_buffer_ = false;
}

void FirstWork::note(const Rule& rule, std::uint64_t line) {
    if (bytes_left_ == 0) return;
    if (rule.at_start) return error_lines_.push_back(line);
    const bool is_error = tells_of_failure(rule) || rule.id == traceback_id;
    if (is_error && !rule.tolerated && !rule.incidental && has_seen_error() && !other_error_)
        other_error_ = line;
}

void FirstWork::read(std::string_view text) {
    // Most logs begin without an error, and are read no further.
    if (!has_seen_error()) stop();
    while (!text.empty() && bytes_left_ > 0) {
        const auto rest = text;
        const auto line = take_first_line(text);
        bytes_left_ -= std::min(bytes_left_, line.size() + 1);
        if (line_ == other_error_) {
            stop();
        } else if (std::ranges::binary_search(error_lines_, line_)) {
            take_error();
        } else {
            take_other(line);
        }
        if (rest.substr(line.size()).starts_with('\n')) ++line_;
    }
    error_lines_.clear();
}

void FirstWork::take_error() {
    // An error in mid-run may have stopped one rank while the others worked on.
    if (marks_.hold_a_series()) return stop();
    marks_.clear();
    last_error_ = line_;
    bytes_since_error_ = 0;
}

void FirstWork::take_other(std::string_view line) {
    // Python holds back two buffers of 8 KiB, and C one of 4.
    constexpr std::size_t max_buffered_bytes = 16 << 10;
    bytes_since_error_ += line.size() + 1;
    const bool fits_a_buffer = bytes_since_error_ <= max_buffered_bytes;
    // Further steps tell nothing new until then, and every rank's file may begin so.
    if (fits_a_buffer && marks_.show_work() && marks_.are_steps()) return;
    if (!marks_.take(line) || !marks_.show_work() || fits_a_buffer) return;
    exceeds_a_buffer_ = true;
    stop();
}

std::optional<std::uint64_t> FirstWork::end_of_set_up() const {
    if (last_error_ == 0 || !marks_.are_steps()) return std::nullopt;
    if (!marks_.show_work() && !marks_.show_a_start()) return std::nullopt;
    return last_error_;
}

}  // namespace fabscope::diag
