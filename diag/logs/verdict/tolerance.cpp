#include "diag/logs/verdict/tolerance.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace fabscope::diag {
namespace {

/// Whether a result lies below the line, and is of the same run.
bool spans(const Sighting& result, const Sighting& line) {
    return result.line <= line.last_line && line.last_line < result.last_line;
}

/// Errors and output are often in two files, in no known order.
bool is_in_another_file(std::string_view id, const Sighting& line, const Job& job) {
    const auto is_elsewhere = [&](const Sighting* work) { return *work->file != *line.file; };
    return !line.rule->in_order && std::ranges::any_of(job.with_id(id), is_elsewhere);
}

/// Whether the job finished, or printed more after a line of its script.
bool was_tolerated(const Sighting& line, const Job& job) {
    const auto is_output_below = [&](const Sighting* work) {
        return work->rule->id == output_id && work->line > line.last_line;
    };
    const bool has_closed =
        !line.rule->in_order && !std::ranges::all_of(job.with_id(closing_id), may_be_echoed);
    return line.rule->tolerated &&
           (has_closed || job.shows(finish_id) || has_result_below(line, job) ||
            std::ranges::any_of(job.work_in_file_of(line), is_output_below) ||
            (line.rule->incidental && job.shows(run_output_id)) ||
            is_in_another_file(run_output_id, line, job));
}

/// A stricter test, for a line that a job may also hang on. What follows it may then be a
/// reporter's notes, or all that a program prints before it needs its peers.
bool was_done_without(const Sighting& line, const Job& job) {
    const auto shows_work = [&](const Sighting* work) {
        if (may_be_echoed(work)) return false;
        if (*work->file != *line.file) return !line.rule->in_order;
        if (work->last_line <= line.last_line) return line.rule->incidental;
        return work->rule->id == finish_id;
    };
    const auto is_shown_by = [&](auto id) {
        return std::ranges::any_of(job.with_id(id), shows_work);
    };
    return line.rule->dispensable &&
           (has_result_below(line, job) ||
            std::ranges::any_of(std::array{result_id, finish_id, closing_id}, is_shown_by));
}

/// The errors that MPI_Init is seen to have gone on from.
class SetUp {
public:
    SetUp() = default;
    explicit SetUp(const Job& job) {
        for (const auto* line : job.all()) {
            if (!line->rule->at_start || !was_done_without(*line, job)) continue;
            ends_.add(*line, line->last_line);
            if (line->pid != 0) processes_.insert(process_of(*line));
        }
    }

    /// Whether a line led up to one of them. UCX and Open MPI print to different streams, so across
    /// files only the process can tell.
    bool holds(const Sighting& line) const {
        if (!line.rule->at_start || !line.rule->survivable) return false;
        const auto end = ends_.in_file_of(line);
        return end > 0 ? line.last_line <= end : processes_.contains(process_of(line));
    }

private:
    LastLines ends_;
    std::set<ProcessId> processes_;
};

}  // namespace

bool has_result_below(const Sighting& line, const Job& job) {
    return std::ranges::any_of(job.work_in_file_of(line), [&](const Sighting* work) {
        return work->rule->id != output_id && spans(*work, line);
    });
}

bool was_passed_by_a_program(const Sighting& line, const Job& job) {
    const auto is_run_below = [&](const Sighting* work) {
        return !work->captures[run_capture].empty() && work->line > line.last_line;
    };
    return line.rule->tolerated && (std::ranges::any_of(job.work_in_file_of(line), is_run_below) ||
                                    is_in_another_file(run_output_id, line, job) ||
                                    has_result_below(line, job) || has_result_elsewhere(line, job));
}

bool has_result_elsewhere(const Sighting& line, const Job& job) {
    return is_in_another_file(result_id, line, job);
}

Sightings without_passed_remarks(Sightings lines, const Job& job) {
    const auto was_passed = [&](const Sighting* line) {
        return line->rule->id == unknown_id && was_passed_by_a_program(*line, job);
    };
    const auto stands = [&](const Sighting* line) {
        return line->rule->tier < Tier::warning && !was_passed(line);
    };
    if (std::ranges::any_of(lines, stands)) std::erase_if(lines, was_passed);
    return lines;
}

Sightings not_tolerated(Sightings lines, const Job& job) {
    const auto is_at_start = [](const Sighting* line) { return line->rule->at_start; };
    const auto set_up = std::ranges::any_of(lines, is_at_start) ? SetUp(job) : SetUp();
    const auto is_cleared = [&](const Sighting* line) {
        return set_up.holds(*line) ||
               (line->rule->dispensable ? was_done_without(*line, job) : was_tolerated(*line, job));
    };
    // All or none: beside an error that stands, a failed `cd` or `module load` may be its reason.
    const auto stands = [&](const Sighting* line) {
        return line->rule->tier < Tier::warning && !is_cleared(line);
    };
    if (std::ranges::none_of(lines, stands)) std::erase_if(lines, is_cleared);
    return lines;
}

}  // namespace fabscope::diag
