#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "diag/logs/catalogue.hpp"

namespace fabscope::diag {

/// Tells whether a job went on working after a log's latest error. Work shows as many different
/// marks, such as step numbers: lines alone prove nothing, since a flood repeats one, and every
/// surviving rank prints the step that it was in.
class Progress {
public:
    explicit Progress(const Catalogue& catalogue) {
        for (const auto& rule : catalogue.rules()) {
            if (rule.id == progress_id) rules_.push_back(&rule);
        }
    }

    /// Empty if the rule takes the line for no sign of work.
    static std::string mark_in(std::string_view line, const Rule& rule) {
        const auto is_found = [&](const Pattern& pattern) { return pattern.found_in(line); };
        const auto pattern = std::ranges::find_if(rule.match, is_found);
        if (pattern == rule.match.end() || std::ranges::any_of(rule.unless, is_found)) return "";
        Captures captures;
        pattern->capture(line, captures);
        return std::string(captures["mark"]);
    }

    void begin_file() {
        marks_.clear();
        error_line_ = 0;
        lines_left_ = 0;
        is_first_piece_ = true;
        follows_start_up_ = false;
        file_bytes_left_ = max_bytes_per_file;
    }

    /// Takes each line that a rule matched.
    void note(const Rule& rule, std::uint64_t line) {
        if (rule.incidental) {
            lines_left_ = max_lines_per_error;
        } else if (rule.tier < Tier::warning || rule.tier == Tier::consequence) {
            error_line_ = line;
        }
    }

    /// Takes each piece of the log once its errors are noted. It ends on line `last_line`.
    void read(std::string_view text, std::uint64_t last_line) {
        const bool is_first = std::exchange(is_first_piece_, false);
        std::optional<std::string_view> up_to_error;
        if (error_line_ != 0) {
            const auto after = last_lines(text, last_line - std::exchange(error_line_, 0));
            if (is_first) up_to_error = text.substr(0, text.size() - after.size());
            follows_start_up_ = false;
            text = after;
            marks_.clear();
            lines_left_ = max_lines_per_error;
        }
        while (!text.empty() && lines_left_ > 0 && file_bytes_left_ > 0 && !is_shown()) {
            const auto line = take_line(text);
            --lines_left_;
            file_bytes_left_ -= std::min(file_bytes_left_, line.size() + 1);
            if (auto mark = mark_in(line); !mark.empty()) marks_.insert(std::move(mark));
            if (up_to_error && marks_.size() == marks_that_show_a_start) {
                follows_start_up_ = !has_mark(*up_to_error);
                up_to_error.reset();
            }
        }
    }

    bool is_shown() const { return follows_start_up_ || marks_.size() >= marks_that_show_work; }
    /// Whether the job's work began only after the latest error.
    bool follows_start_up() const { return follows_start_up_; }
    /// Only once `is_shown`.
    const Rule* rule() const { return rules_.front(); }

private:
    // Ranks may work on for some steps after one has failed, but none begins without all the rest.
    static constexpr std::size_t marks_that_show_work = 40;
    static constexpr std::size_t marks_that_show_a_start = 4;
    // These lines bypass the prefilter, so their cost is bounded. Past a bound, errors stand.
    static constexpr int max_lines_per_error = 20'000;
    static constexpr std::size_t max_bytes_per_file = 8 << 20;

    /// What follows the `count`th newline from the end.
    static std::string_view last_lines(std::string_view text, std::uint64_t count) {
        auto start = text.size();
        for (; count > 0 && start > 0; --count) {
            const auto newline = text.rfind('\n', start - 1);
            start = newline == std::string_view::npos ? 0 : newline;
        }
        return text.substr(start);
    }

    std::string mark_in(std::string_view line) const {
        for (const auto* rule : rules_) {
            if (auto mark = mark_in(line, *rule); !mark.empty()) return mark;
        }
        return "";
    }

    bool has_mark(std::string_view text) const {
        while (!text.empty()) {
            if (!mark_in(take_line(text)).empty()) return true;
        }
        return false;
    }

    static std::string_view take_line(std::string_view& text) {
        const auto line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        return line;
    }

    std::vector<const Rule*> rules_;
    std::set<std::string> marks_;
    /// 0 once `read` has seen to it.
    std::uint64_t error_line_ = 0;
    int lines_left_ = 0;
    bool is_first_piece_ = true;
    bool follows_start_up_ = false;
    std::size_t file_bytes_left_ = 0;
};

}  // namespace fabscope::diag
