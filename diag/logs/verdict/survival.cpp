#include "diag/logs/verdict/survival.hpp"

#include <algorithm>
#include <iterator>

#include "base/collections.hpp"
#include "diag/logs/verdict/tolerance.hpp"

namespace fabscope::diag {
namespace {

bool says_little(const Rule& rule) { return rule.id == unknown_id || rule.tier == Tier::stray; }

/// Whether the line's file goes on to work and a program's closing words. A job that hangs or fails
/// may print those of a part, so they clear only last words and the errors of the set-up.
bool is_closed_below(const Sighting& line, const Job& job) {
    const Rule& rule = *line.rule;
    // A library's unknown error may as well be a transfer's.
    const bool is_of_set_up = rule.dispensable || (rule.at_start && rule.tier != Tier::unexplained);
    return std::ranges::any_of(job.with_id(closing_id), [&](const Sighting* closing) {
        return *closing->file == *line.file && closing->line > line.last_line &&
               !may_be_echoed(closing) &&
               (is_of_set_up || rule.at_end ||
                (rule.tier == Tier::stray && !may_close_a_part(closing)));
    });
}

/// Whether the log goes on to show the job at work.
bool was_outlived(const Sighting& line, const Job& job) {
    // A known cause in mid-run may have stopped one rank while the others worked on. One at
    // start-up would have kept them all from working.
    constexpr std::uint64_t start_up_share = 4;
    const auto share = says_little(*line.rule) ? 1 : start_up_share;
    return std::ranges::any_of(job.with_id(progress_id), [&](const Sighting* end) {
        if (*end->file != *line.file || !end->captures[first_work_capture].empty()) return false;
        if (!end->captures[start_up_capture].empty()) return line.rule->at_start;
        return line.rule->incidental || end->line > line.last_line * share;
    });
}

bool is_followed_by_steps(const Sighting& line, const Job& job) {
    return std::ranges::any_of(job.with_id(progress_id), [&](const Sighting* end) {
        return is_above(line, *end) && !end->captures[steps_capture].empty();
    });
}

/// A stricter test, for a job that may have hung on the error until it was ended from outside. Its
/// ranks can start, and print how long their set-up took, before any of them needs another.
bool was_left_behind(const Sighting& line, const Job& job) {
    const auto counts_steps = [&](const Sighting* end) {
        return *end->file == *line.file && !end->captures[steps_capture].empty();
    };
    return line.rule->survivable && (line.rule->at_start || says_little(*line.rule)) &&
           std::ranges::any_of(job.with_id(progress_id), counts_steps) && was_outlived(line, job);
}

bool names_a_signal(const Sighting* crash) {
    static const Pattern signal("^(?:Segm|Bus error|Floating|(?:SIG)?(?:SEGV|BUS|FPE))");
    return signal.found_in(crash->captures["fault"]);
}

/// A signal flushes no buffer. An exception does, and so may any other end.
bool may_have_flushed(const Job& job) {
    return job.shows(traceback_id) ||
           std::ranges::none_of(job.with_id("application-crash"), names_a_signal);
}

/// The first steps in the line's file, if they follow it.
const Sighting* first_work_below(const Sighting& line, const Job& job) {
    const auto* work = find_where(job.with_id(progress_id), [&](const Sighting* other) {
        return *other->file == *line.file && !other->captures[first_work_capture].empty() &&
               line.last_line <= other->line;
    });
    return work == nullptr ? nullptr : *work;
}

/// Whether MPI_Init printed the line and returned, in a job that then ended badly.
bool was_passed_by_mpi_init(const Sighting& line, const Job& job, Fate fate) {
    if (!line.rule->dispensable || job.shows("init-failed")) return false;
    if (fate == Fate::named && has_result_below(line, job)) return true;
    // What follows may be another program's work, and a stated reason may strike again in mid-run.
    if (line.rule->tier == Tier::reason) return false;
    // No step is taken before MPI_Init returns, whenever it is flushed.
    const bool has_started = first_work_below(line, job) != nullptr;
    return fate == Fate::named ? has_started || has_result_elsewhere(line, job)
                               : has_started && !job.shows("mpi-call-failed");
}

/// Whether the steps below the line are too many to have been flushed by a failing program.
bool is_far_above_failure(const Sighting& line, const Job& job) {
    const auto* work = first_work_below(line, job);
    return work != nullptr && work->captures[few_steps_capture].empty() &&
           (work->captures[buffered_capture].empty() || !may_have_flushed(job));
}

/// Whether a job that then ended badly had first got to work after this line of its set-up.
bool preceded_the_work(const Sighting& line, const Job& job, Fate fate) {
    return line.rule->at_start && !job.shows_any(line.rule->explains) &&
           (was_passed_by_mpi_init(line, job, fate) ||
            (fate == Fate::named && is_far_above_failure(line, job)));
}

/// Whether the process or the job went on well after this line.
bool was_survived(const Sighting& line, const Job& job, Fate fate) {
    if (!line.rule->survivable) return false;
    if (fate == Fate::stopped && was_left_behind(line, job)) return true;
    if (fate != Fate::unmarked && preceded_the_work(line, job, fate)) return true;
    // A caching allocator frees memory and tries again; the process then fails, if at all, much
    // later.
    constexpr double carried_on_seconds = 120;
    const auto& own = job.of_process(line);
    const auto is_much_later = [&](const Sighting* other) {
        return other->seconds > line.last_seconds + carried_on_seconds &&
               other->rule->tier != line.rule->tier && other->rule->tier < Tier::unexplained;
    };
    if (line.clock == Clock::cann_local && std::ranges::any_of(own, is_much_later)) return true;
    const auto is_later_finish = [&](const Sighting* finish) {
        // A script may say that its job went well whatever became of the program.
        if (may_be_echoed(finish)) return false;
        if (finish->same_process(line) && finish->clock == line.clock)
            return finish->last_seconds > line.last_seconds;
        return *finish->file == *line.file && finish->last_line > line.last_line;
    };
    if (fate == Fate::unmarked && (was_outlived(line, job) || is_closed_below(line, job)))
        return true;
    if (fate == Fate::unmarked && line.rule->incidental && job.shows(finish_id)) return true;
    return (fate == Fate::unmarked || fate == Fate::doubtful) &&
           std::ranges::any_of(line.clock == Clock::cann_local ? job.of_process(line, finish_id)
                                                               : job.with_id(finish_id),
                               is_later_finish);
}

bool is_repeated(const Sighting& line, const Job& job) {
    const auto is_another = [&](const Sighting* other) {
        return other != &line && other->rule->tier == line.rule->tier;
    };
    return line.count > 1 || std::ranges::any_of(job.with_id(line.rule->id), is_another);
}

bool is_ruled_out_by_order(const Sighting& line, const Job& job) {
    return std::ranges::any_of(line.rule->unless_after, [&](const std::string& id) {
        return std::ranges::any_of(job.with_id(id),
                                   [&](auto* other) { return is_above(*other, line); });
    });
}

/// Only facts are asked, since two causes may each rule the other out.
bool is_ruled_out_by_a_fact(const Sighting& line, const Job& job) {
    return std::ranges::any_of(line.rule->unless_seen, [&](const std::string& id) {
        return job.shows(id) && job.with_id(id).front()->rule->tier == Tier::fact;
    });
}

bool is_outside(const Sighting* line) { return line->rule->from_outside; }

bool names_a_failure(const Sighting* line) {
    return line->rule->tier <= Tier::outcome && !is_outside(line);
}

/// The scheduler's own lines read like last words too, so only those above them count.
bool has_last_words_of_its_own(const Job& job) {
    FirstLines ends;
    for (const auto* line : job.all()) {
        if (is_outside(line)) ends.add(*line);
    }
    return std::ranges::any_of(unfinished_last_words(job),
                               [&](const Sighting* line) { return !ends.reach(*line); });
}

/// Whether the job was ended from outside, with no sign of trouble since its last work.
bool was_stopped_at_work(const Sightings& ends, const Job& job) {
    const auto names_the_end = [](const Sighting* line) {
        return is_outside(line) && line->rule->tier != Tier::consequence;
    };
    const auto is_past = [&](const Sighting* line) {
        return line->rule->tier == Tier::warning || was_left_behind(*line, job) ||
               was_passed_by_a_program(*line, job);
    };
    return std::ranges::all_of(ends, is_outside) && std::ranges::any_of(job.all(), names_the_end) &&
           !job.shows("process-dying") && !has_last_words_of_its_own(job) &&
           std::ranges::all_of(job.with_id(unknown_id), is_past);
}

}  // namespace

bool conditions_hold(const Sighting& line, const Job& job, Fate fate) {
    const Rule& rule = *line.rule;
    // A script's remark, such as that of a needless `rm`, is not the error that a condition means.
    // Nor is one that the job had left behind, or a daemon's as it is ended.
    const bool errors_are_past = rule.from_outside && fate == Fate::stopped;
    const auto counts = [&](const Sighting* other) {
        const auto& needs = other->rule->needs;
        if ((!needs.empty() && !job.shows_any(needs)) || is_ruled_out_by_a_fact(*other, job))
            return false;
        if (other->rule->id != unknown_id) return true;
        const bool follows_end =
            rule.from_outside && other->rule->incidental && is_above(line, *other);
        const bool is_long_past =
            other->rule->at_start && is_above(*other, line) && is_far_above_failure(*other, job);
        return other->rule->tier != Tier::warning && !errors_are_past && !follows_end &&
               !is_long_past && !was_passed_by_a_program(*other, job) &&
               !is_ruled_out_by_order(*other, job);
    };
    const auto is_seen = [&](const std::string& id) {
        return std::ranges::any_of(job.with_id(id), counts);
    };
    const auto came_before = [&](const std::string& id) {
        return std::ranges::any_of(job.with_id(id), [&](const Sighting* other) {
            if (!is_above(*other, line) || (id == unknown_id && !counts(other))) return false;
            // A job that worked on until it was ended had not hung on that line.
            if (rule.from_outside && is_followed_by_steps(*other, job)) return false;
            return other->rule->tier != Tier::fact || !is_ruled_out_by_order(*other, job);
        });
    };
    // Whoever still waits is only a witness of any other failure.
    if (rule.last_line && fate != Fate::unmarked) return false;
    if (rule.repeated && !is_repeated(line, job)) return false;
    return (rule.needs.empty() || std::ranges::any_of(rule.needs, is_seen)) &&
           std::ranges::none_of(rule.unless_seen, is_seen) &&
           std::ranges::none_of(rule.unless_after, came_before);
}

Sightings unfinished_last_words(const Job& job) {
    auto lines = job.with_id("last-words");
    if (job.shows(uncaught_id)) return lines;
    std::erase_if(lines, [&](const Sighting* line) {
        return is_closed_below(*line, job) ||
               std::ranges::any_of(job.with_id(finish_id), [&](const Sighting* finish) {
                   return *finish->file != *line->file || finish->last_line >= line->line;
               });
    });
    return lines;
}

Fate fate_of(const Job& job) {
    const auto proves_abort = [&](const Sighting* line) {
        const Rule& rule = *line->rule;
        return (rule.tier == Tier::consequence || rule.tier < Tier::stray) && !rule.survivable &&
               conditions_hold(*line, job, Fate::unmarked);
    };
    Sightings ends;
    std::ranges::copy_if(job.all(), std::back_inserter(ends), proves_abort);
    const bool has_raised = job.shows(uncaught_id);
    if (!has_raised && !ends.empty() && was_stopped_at_work(ends, job)) return Fate::stopped;
    if (std::ranges::any_of(ends, names_a_failure)) return Fate::named;
    if (has_raised || !ends.empty()) return Fate::aborted;
    return !job.shows("process-dying") && unfinished_last_words(job).empty() ? Fate::unmarked
                                                                             : Fate::doubtful;
}

Sightings not_survived(Sightings lines, const Job& job, Fate fate) {
    std::erase_if(lines, [&](auto* line) { return was_survived(*line, job, fate); });
    if (fate == Fate::unmarked) return not_tolerated(std::move(lines), job);
    return fate == Fate::doubtful ? lines : without_passed_remarks(std::move(lines), job);
}

Sightings standing_errors(const Job& job, Fate fate) {
    Sightings errors;
    std::ranges::copy_if(job.all(), std::back_inserter(errors), [&](const Sighting* line) {
        return line->rule->tier == Tier::stray && conditions_hold(*line, job, fate);
    });
    return not_survived(std::move(errors), job, fate);
}

}  // namespace fabscope::diag
