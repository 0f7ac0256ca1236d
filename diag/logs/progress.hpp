#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "diag/logs/catalogue.hpp"

namespace fabscope::diag {

/// Tells whether a job went on working after a log's latest error. Work shows as many different
/// marks, such as step numbers: lines alone prove nothing, since a flood repeats one, and every
/// surviving rank prints the step that it was in.
class Progress {
public:
    explicit Progress(const Catalogue& catalogue);

    /// Empty if the rule takes the line for no sign of work.
    static std::string mark_in(std::string_view line, const Rule& rule);

    void begin_file();
    /// Takes each line that a rule matched.
    void note(const Rule& rule, std::uint64_t line);
    /// Takes each piece of the log once its errors are noted. It ends on line `last_line`, and
    /// `history` is the end of what came before it.
    void read(std::string_view history, std::string_view text, std::uint64_t last_line);

    bool is_shown() const;
    /// Whether most marks are steps or rows. Rates and durations may be one from each rank.
    bool is_in_steps() const;
    /// Whether the job's work began only after the latest error.
    bool follows_start_up() const { return follows_start_up_; }
    /// Only once `is_shown` or `follows_start_up`.
    const Rule* rule() const { return rules_.front(); }

private:
    void read_work(std::string_view history, std::string_view text, std::uint64_t last_line);
    void take_marks(std::string_view text);
    std::string mark_in(std::string_view line) const;
    /// Stops once there are enough to show work.
    std::set<std::string> marks_in(std::string_view text) const;

    std::vector<const Rule*> rules_;
    std::set<std::string> marks_;
    /// How many of them the first rule gave.
    std::size_t steps_ = 0;
    /// The latest error, and the first word of the job's end. Each is 0 once `read` has seen to it.
    std::uint64_t error_line_ = 0;
    std::uint64_t end_line_ = 0;
    int lines_left_ = 0;
    std::size_t file_bytes_left_ = 0;
    bool is_first_piece_ = true;
    bool wants_history_ = false;
    bool follows_start_up_ = false;
};

}  // namespace fabscope::diag
