#include "diag/logs/progress.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace fabscope::diag {
namespace {

// Ranks may work on for some steps after one has failed, but none begins without all the rest.
constexpr std::size_t marks_that_show_work = 40;
constexpr std::size_t marks_that_show_a_start = 4;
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

/// A progress bar ends each of its lines with CR alone.
std::string_view take_first_line(std::string_view& text) {
    const auto is_break = [](char byte) { return byte == '\n' || byte == '\r'; };
    const auto line = text.substr(0, std::ranges::find_if(text, is_break) - text.begin());
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

/// How many marks there are of each kind. Those of one kind differ only in their numbers.
std::map<std::string, std::size_t> kinds_of(const std::set<std::string>& marks) {
    std::map<std::string, std::size_t> counts;
    for (auto words : marks) {
        std::erase_if(words, [](char byte) { return byte >= '0' && byte <= '9'; });
        ++counts[words];
    }
    return counts;
}

/// Whether work is seen only after an error. Settings such as `epochs=9` are marks too, but each is
/// alone of its kind.
bool is_a_start(const std::set<std::string>& before, const std::set<std::string>& after) {
    const auto is_series = [](const auto& kind) { return kind.second >= marks_that_show_a_start; };
    const auto later = kinds_of(after);
    const auto is_work = [&](const auto& kind) {
        const auto same = later.find(kind.first);
        return kind.second > 1 || (same != later.end() && is_series(*same));
    };
    return std::ranges::any_of(later, is_series) && std::ranges::none_of(kinds_of(before), is_work);
}

}  // namespace

Progress::Progress(const Catalogue& catalogue) {
    for (const auto& rule : catalogue.rules()) {
        if (rule.id == progress_id) rules_.push_back(&rule);
    }
}

std::string Progress::mark_in(std::string_view line, const Rule& rule) {
    const auto* pattern = pattern_in(line, rule);
    if (pattern == nullptr) return "";
    Captures captures;
    pattern->capture(line, captures);
    return std::string(captures["mark"]);
}

void Progress::begin_file() {
    marks_.clear();
    steps_ = 0;
    error_line_ = end_line_ = 0;
    lines_left_ = 0;
    file_bytes_left_ = max_progress_bytes_per_file;
    is_first_piece_ = true;
    wants_history_ = follows_start_up_ = false;
}

void Progress::note(const Rule& rule, std::uint64_t line) {
    if (rule.from_outside) {
        if (end_line_ == 0) end_line_ = line;
    } else if (rule.incidental) {
        // While lines are left, the history has been read already.
        wants_history_ = wants_history_ || lines_left_ == 0;
        lines_left_ = max_lines_per_error;
    } else if (rule.tier < Tier::warning || rule.tier == Tier::consequence) {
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
    steps_ = 0;
    lines_left_ = max_lines_per_error;
    take_marks(text.substr(cut));
    follows_start_up_ =
        is_first && !marks_.empty() && is_a_start(marks_in(text.substr(0, cut)), marks_);
}

bool Progress::is_shown() const { return marks_.size() >= marks_that_show_work; }

bool Progress::is_in_steps() const { return 2 * steps_ > marks_.size(); }

void Progress::take_marks(std::string_view text) {
    while (!text.empty() && lines_left_ > 0 && file_bytes_left_ > 0 && !is_shown()) {
        const auto line = take_first_line(text);
        --lines_left_;
        file_bytes_left_ -= std::min(file_bytes_left_, line.size() + 1);
        auto mark = mark_in(line);
        if (mark.empty() || !marks_.insert(std::move(mark)).second) continue;
        if (pattern_in(line, *rule()) != nullptr) ++steps_;
    }
}

std::string Progress::mark_in(std::string_view line) const {
    for (const auto* rule : rules_) {
        if (auto mark = mark_in(line, *rule); !mark.empty()) return mark;
    }
    return "";
}

std::set<std::string> Progress::marks_in(std::string_view text) const {
    std::set<std::string> marks;
    while (!text.empty() && marks.size() < marks_that_show_work) {
        if (auto mark = mark_in(take_first_line(text)); !mark.empty())
            marks.insert(std::move(mark));
    }
    return marks;
}

}  // namespace fabscope::diag
