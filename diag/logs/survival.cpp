#include "diag/logs/survival.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "base/collections.hpp"

namespace fabscope::diag {
namespace {

bool has_finished(const Job& job) { return !job.with_id(finish_id).empty(); }

/// Whether the log goes on to show the job at work.
bool was_outlived(const Sighting& line, const Job& job) {
    // A known cause in mid-run may have stopped one rank while the others worked on. One at
    // start-up would have kept them all from working.
    constexpr std::uint64_t start_up_share = 4;
    const auto share = line.rule->id == unknown_id ? 1 : start_up_share;
    return std::ranges::any_of(job.with_id(progress_id), [&](const Sighting* end) {
        if (*end->file != *line.file) return false;
        if (!end->captures[start_up_capture].empty()) return line.rule->at_start;
        return line.rule->incidental || end->line > line.last_line * share;
    });
}

/// A stricter test, for a job that may have hung on the error until it was ended from outside. Its
/// ranks can start, and print how long their set-up took, before any of them needs another.
bool was_left_behind(const Sighting& line, const Job& job) {
    const auto counts_steps = [&](const Sighting* end) {
        return *end->file == *line.file && !end->captures[steps_capture].empty();
    };
    return line.rule->survivable && (line.rule->at_start || line.rule->id == unknown_id) &&
           std::ranges::any_of(job.with_id(progress_id), counts_steps) && was_outlived(line, job);
}

/// Whether the process or the job went on well after this line.
bool was_survived(const Sighting& line, const Job& job, Fate fate) {
    if (!line.rule->survivable) return false;
    if (fate == Fate::stopped && was_left_behind(line, job)) return true;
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
        if (!finish->captures["echoed"].empty()) return false;
        if (finish->same_process(line) && finish->clock == line.clock)
            return finish->last_seconds > line.last_seconds;
        return *finish->file == *line.file && finish->last_line > line.last_line;
    };
    if (fate == Fate::unmarked && was_outlived(line, job)) return true;
    if (fate == Fate::unmarked && line.rule->incidental && has_finished(job)) return true;
    return (fate == Fate::unmarked || fate == Fate::doubtful) &&
           std::ranges::any_of(line.clock == Clock::cann_local ? job.of_process(line, finish_id)
                                                               : job.with_id(finish_id),
                               is_later_finish);
}

/// Whether the job finished, or printed more after a line that its printer goes on from.
bool was_tolerated(const Sighting& line, const Job& job) {
    // Errors and output are often in two files, in no known order.
    const auto shows_more = [&](const Sighting* output) {
        if (*output->file == *line.file) return output->line > line.last_line;
        return !line.rule->in_order && !output->captures[run_capture].empty();
    };
    return line.rule->tolerated &&
           (has_finished(job) || std::ranges::any_of(job.with_id(output_id), shows_more));
}

bool is_outside(const Sighting* line) { return line->rule->from_outside; }

/// The scheduler's own lines read like last words too, so only those above them count.
bool has_last_words_of_its_own(const Job& job) {
    std::map<std::string_view, std::uint64_t> first_word_of_end;
    for (const auto* line : job.all()) {
        if (!is_outside(line)) continue;
        auto& first = first_word_of_end.try_emplace(*line->file, line->line).first->second;
        first = std::min(first, line->line);
    }
    return std::ranges::any_of(unfinished_last_words(job), [&](const Sighting* line) {
        const auto first = first_word_of_end.find(*line->file);
        return first == first_word_of_end.end() || line->line < first->second;
    });
}

/// Whether the job was ended from outside, with no sign of trouble since its last work.
bool was_stopped_at_work(const Sightings& ends, const Job& job) {
    const auto names_the_end = [](const Sighting* line) {
        return is_outside(line) && line->rule->tier != Tier::consequence;
    };
    const auto is_past = [&](const Sighting* line) {
        return line->rule->tier == Tier::warning || was_left_behind(*line, job);
    };
    return std::ranges::all_of(ends, is_outside) && std::ranges::any_of(job.all(), names_the_end) &&
           job.with_id("process-dying").empty() && !has_last_words_of_its_own(job) &&
           std::ranges::all_of(job.with_id(unknown_id), is_past);
}

}  // namespace

bool conditions_hold(const Rule& rule, const Job& job, Fate fate) {
    // A script's remark, such as that of a needless `rm`, is not the error that a condition means.
    // Nor is one that the job had left behind.
    const bool errors_are_past = rule.from_outside && fate == Fate::stopped;
    const auto counts = [&](const Sighting* line) {
        return line->rule->id != unknown_id ||
               (line->rule->tier != Tier::warning && !errors_are_past);
    };
    const auto is_seen = [&](const std::string& id) {
        return std::ranges::any_of(job.with_id(id), counts);
    };
    const auto& own = job.with_id(rule.id);
    if (rule.repeated && own.size() == 1 && own.front()->count == 1) return false;
    return (rule.needs.empty() || std::ranges::any_of(rule.needs, is_seen)) &&
           std::ranges::none_of(rule.unless_seen, is_seen);
}

Sightings uncaught_exceptions(const Job& job) {
    auto lines = job.with_id("python-traceback");
    std::erase_if(lines, [](const Sighting* heading) {
        return heading->captures["uncaught"].empty() || !heading->captures["only_a_stack"].empty();
    });
    append(lines, job.with_id("exception-uncaught"));
    return lines;
}

Sightings unfinished_last_words(const Job& job) {
    auto lines = job.with_id("last-words");
    if (!uncaught_exceptions(job).empty()) return lines;
    std::erase_if(lines, [&](const Sighting* line) {
        return std::ranges::any_of(job.with_id(finish_id), [&](const Sighting* finish) {
            return *finish->file != *line->file || finish->last_line >= line->line;
        });
    });
    return lines;
}

Fate fate_of(const Job& job) {
    const auto proves_abort = [&](const Sighting* line) {
        const Rule& rule = *line->rule;
        return (rule.tier == Tier::consequence || rule.tier < Tier::stray) && !rule.survivable &&
               conditions_hold(rule, job, Fate::unmarked);
    };
    if (!uncaught_exceptions(job).empty()) return Fate::aborted;
    Sightings ends;
    std::ranges::copy_if(job.all(), std::back_inserter(ends), proves_abort);
    if (!ends.empty()) return was_stopped_at_work(ends, job) ? Fate::stopped : Fate::aborted;
    return job.with_id("process-dying").empty() && unfinished_last_words(job).empty()
               ? Fate::unmarked
               : Fate::doubtful;
}

Sightings not_survived(Sightings lines, const Job& job, Fate fate) {
    std::erase_if(lines, [&](auto* line) { return was_survived(*line, job, fate); });
    // All or none: beside an error that stands, a failed `cd` or `module load` may be its reason.
    const auto is_tolerated = [&](const Sighting* line) { return was_tolerated(*line, job); };
    const auto stands = [&](const Sighting* line) {
        return line->rule->tier < Tier::warning && !is_tolerated(line);
    };
    if (fate == Fate::unmarked && std::ranges::none_of(lines, stands))
        std::erase_if(lines, is_tolerated);
    return lines;
}

}  // namespace fabscope::diag
