#include "diag/logs/doubt.hpp"

#include <algorithm>
#include <map>

#include "base/collections.hpp"
#include "diag/logs/survival.hpp"
#include "diag/logs/wording.hpp"

namespace fabscope::diag {
namespace {

/// Where some lines end, in each file that holds any.
class LastLines {
public:
    explicit LastLines(const Sightings& lines) {
        for (const auto* line : lines) {
            auto& last = by_file_[*line->file];
            last = std::max(last, line->last_line);
        }
    }

    bool any_in_file_of(const Sighting& line) const { return by_file_.contains(*line.file); }

    /// Also true of a line in another file, whose order is not known.
    bool may_precede(const Sighting& line) const {
        const auto last = by_file_.find(*line.file);
        return last == by_file_.end() || last->second < line.last_line;
    }

private:
    std::map<std::string_view, std::uint64_t> by_file_;
};

const Sighting* finish_beside(const Sightings& root, const Job& job) {
    const LastLines errors(root);
    const auto may_follow = [&](const Sighting* finish) {
        return !may_be_echoed(finish) && !may_close_a_part(finish) && errors.may_precede(*finish);
    };
    for (const auto id : {finish_id, closing_id}) {
        if (const auto* finish = find_where(job.with_id(id), may_follow)) return *finish;
    }
    return nullptr;
}

/// Whether a launcher, a scheduler or a dying process says that the job ended, whatever the cause.
bool shows_a_bad_end(const Job& job) {
    const auto tells_of_end = [&](const Sighting* line) {
        const Rule& rule = *line->rule;
        return (rule.tier == Tier::consequence || rule.tier == Tier::outcome ||
                rule.from_outside) &&
               !rule.survivable && conditions_hold(*line, job, Fate::unmarked);
    };
    return job.shows(uncaught_id) || std::ranges::any_of(job.all(), tells_of_end);
}

bool all_are(const Sightings& lines, bool Rule::*trait) {
    return std::ranges::all_of(lines, [&](const Sighting* line) { return line->rule->*trait; });
}

const Sighting* work_beside(const Sightings& root, const Job& job) {
    // Ranks that each run alone print results, and that is the fault.
    if (shows_a_bad_end(job) || root.front()->rule->id == "pmi-mismatch") return nullptr;
    const LastLines errors(root);
    // A job that fails in mid-run has results in its other file too.
    const bool is_survivable = all_are(root, &Rule::survivable);
    const auto may_follow = [&](const Sighting* result) {
        return errors.may_precede(*result) && (is_survivable || errors.any_in_file_of(*result));
    };
    for (const auto id : {result_id, series_id}) {
        if (const auto* result = find_where(job.with_id(id), may_follow)) return *result;
    }
    // Libraries often go on from these, so any output below one is reason to doubt it.
    if (!all_are(root, &Rule::dispensable)) return nullptr;
    const auto* output = find_where(job.with_id(output_id), [&](const Sighting* line) {
        return errors.any_in_file_of(*line) && errors.may_precede(*line);
    });
    return output == nullptr ? nullptr : *output;
}

Evidence last_line_of(const Sighting& lines) {
    auto evidence = evidence_of(lines);
    // Only a finish holds the text of its first line.
    if (lines.rule->id != finish_id) evidence.line = lines.last_line;
    return evidence;
}

}  // namespace

std::optional<Finding> doubt_about(const Sightings& root, const Job& job) {
    if (const auto* finish = finish_beside(root, job)) {
        return Finding{
            .id = "also-finished",
            .severity = Severity::warning,
            .summary =
                "The logs also hold a closing line. If the program printed it, the error may be "
                "that of a side command, or of an attempt that was repeated.",
            .fix = "Check whether the job's results are complete before you rerun it.",
            .evidence = {last_line_of(*finish)},
        };
    }
    if (const auto* work = work_beside(root, job)) {
        return Finding{
            .id = std::string(end_not_shown_id),
            .severity = Severity::warning,
            .summary =
                "The logs also hold the job's output, and do not say how it ended. It may have "
                "gone on from the error, or hung.",
            .fix =
                "Look up its exit status, as with `sacct -j JOB`, or rerun it under `fabscope "
                "watch`.",
            .evidence = {last_line_of(*work)},
        };
    }
    return std::nullopt;
}

}  // namespace fabscope::diag
