#include "diag/logs/verdict/retries.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace fabscope::diag {
namespace {

bool is_an_error(const Sighting* line) {
    const Rule& rule = *line->rule;
    return tells_of_failure(rule) && !rule.tolerated && !rule.incidental;
}

/// A loop also says "retrying" after its last attempt, so of such words only the first are sure.
std::uint64_t start_of_attempt(const Sighting& announcement) {
    return announcement.captures["number"].empty() ? announcement.line : announcement.last_line;
}

/// A program that tries a file or a connection again says so in the same words.
bool follows_a_failed_launch(std::uint64_t start, const Sightings& errors) {
    // A launcher's box, or a backtrace, may lie between.
    constexpr std::uint64_t max_lines_between = 40;
    const auto ends_a_launch = [&](const Sighting* error) {
        return !error->rule->survivable && error->last_line < start;
    };
    const auto is_just_above = [&](const Sighting* error) {
        return error->last_line < start && start <= error->last_line + max_lines_between;
    };
    return std::ranges::any_of(errors, ends_a_launch) && std::ranges::any_of(errors, is_just_above);
}

LastLines last_work_in(const Job& job) {
    LastLines last;
    for (const auto id : std::array{result_id, series_id, finish_id, closing_id}) {
        for (const auto* work : job.with_id(id)) {
            if (!may_be_echoed(work)) last.add(*work, work->last_line);
        }
    }
    return last;
}

}  // namespace

Sightings lines_of_earlier_attempts(const Job& job) {
    const auto& announcements = job.with_id("new-attempt");
    if (announcements.empty()) return {};
    Sightings errors;
    std::ranges::copy_if(job.all(), std::back_inserter(errors), is_an_error);
    const auto is_in_their_file = [&](const Sighting* line) {
        return *line->file == *errors.front()->file;
    };
    // An error in another file may be any attempt's.
    if (errors.empty() || !std::ranges::all_of(errors, is_in_their_file)) return {};

    const auto last_work = last_work_in(job).in_file_of(*errors.front());
    std::uint64_t last_start = 0;
    for (const auto* announcement : announcements) {
        const auto start = start_of_attempt(*announcement);
        if (is_in_their_file(announcement) && last_start < start && start < last_work &&
            follows_a_failed_launch(start, errors)) {
            last_start = start;
        }
    }
    Sightings lines;
    std::ranges::copy_if(job.all(), std::back_inserter(lines), [&](const Sighting* line) {
        // Only the first line of these is kept, so they may stand below as well.
        const bool may_recur = line->rule->once || line->rule->id == "last-words";
        return !may_recur && is_in_their_file(line) && line->last_line <= last_start;
    });
    return lines;
}

}  // namespace fabscope::diag
