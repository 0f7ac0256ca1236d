#pragma once

#include <cstdint>
#include <string_view>

#include "diag/logs/scan/marks.hpp"

namespace fabscope::diag {

/// Tells whether a job went on working after a log's latest error.
class Progress {
public:
    explicit Progress(const Catalogue& catalogue) : marks_(catalogue) {}

    void begin_file();
    /// Takes each line that a rule matched.
    void note(const Rule& rule, std::uint64_t line);
    /// Takes each piece of the log once its errors are noted. It ends on line `last_line`, and
    /// `history` is the end of what came before it.
    void read(std::string_view history, std::string_view text, std::uint64_t last_line);

    const Marks& marks() const { return marks_; }
    /// Whether the job's work began only after the latest error.
    bool follows_start_up() const { return follows_start_up_; }

private:
    void read_work(std::string_view history, std::string_view text, std::uint64_t last_line);
    void take_marks(std::string_view text);
    /// Stops once there are enough to show work.
    Marks marks_in(std::string_view text) const;

    Marks marks_;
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
