#include "diag/logs/verdict/composition.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/collections.hpp"
#include "diag/logs/verdict/clue.hpp"
#include "diag/logs/verdict/doubt.hpp"
#include "diag/logs/verdict/own_exit.hpp"
#include "diag/logs/verdict/ranking.hpp"
#include "diag/logs/verdict/survival.hpp"
#include "diag/logs/verdict/tolerance.hpp"
#include "diag/logs/verdict/wording.hpp"

namespace fabscope::diag {
namespace {

/// For a job that only says that it died, or only ends on words of failure: they are all there is
/// to quote.
std::optional<Candidate> unexplained_failure(const std::vector<Candidate>& candidates,
                                             const Job& job, const Catalogue& catalogue) {
    const auto* death =
        find_where(candidates, [](const auto& other) { return other.tier == Tier::consequence; });
    auto lines = unfinished_last_words(job);
    if (death != nullptr) {
        const Sighting& first = *death->lines.front();
        std::erase_if(lines, [&](auto* line) { return !is_above(*line, first); });
        append(lines, death->lines);
    }
    if (lines.empty()) lines = job.with_id(uncaught_id);
    const Rule* unknown = catalogue.find(unknown_id);
    if (lines.empty() || unknown == nullptr) return std::nullopt;
    return Candidate{.diagnoses = assign_blame({.rule = unknown, .sightings = lines}, job),
                     .tier = Tier::stray,
                     .lines = lines,
                     .count = death == nullptr ? lines.size() : death->count};
}

/// A program that stops itself has usually just said why, in words that no rule can know.
void quote_last_words(Diagnosis& root, const Job& job, Fate fate) {
    if (root.rule->tier != Tier::outcome || root.rule->blame != Blame::printer) return;
    if (!root.proof.empty()) return;
    const auto errors = standing_errors(job, fate);
    if (!errors.empty()) root.proof = {root.sightings.front(), errors.front()};
}

/// A rank that fails may leave the others waiting until the time is up.
void quote_error_before_time_limit(Diagnosis& root, const Job& job, Fate fate) {
    if (root.rule->id != "time-limit") return;
    const Sighting& end = *root.sightings.front();
    // Results in another file may have followed any error.
    if (has_result_elsewhere(end, job)) return;
    constexpr std::uint64_t max_lines_between = 24;
    const auto errors = standing_errors(job, fate);
    const auto* error = find_where(errors, [&](const Sighting* line) {
        const Rule& rule = *line->rule;
        return is_above(*line, end) && end.line - line->line <= max_lines_between &&
               !rule.tolerated && !rule.incidental && !rule.at_start;
    });
    if (error == nullptr) return;
    root.proof = {&end, *error};
    root.values["error_line"] = std::to_string((*error)->quoted_line);
    root.inferred = true;
}

class Composer {
public:
    Composer(const Job& job, const Catalogue& catalogue) : job_(job), catalogue_(catalogue) {}

    void add(const Candidate& candidate, Severity severity, const Candidate* cause = nullptr) {
        for (const auto& diagnosis : candidate.diagnoses) {
            auto finding = to_finding(diagnosis, job_, catalogue_);
            finding.severity = severity;
            if (severity != Severity::error && finding.id == unknown_id) {
                finding.id = "other-errors";
                finding.summary = "Error lines that no rule knows.";
            }
            if (cause != nullptr && &diagnosis == &candidate.diagnoses.front()) {
                explanation.consequences.push_back({finding.id, cause->id(), candidate.count});
            }
            // Its own remedy would send the reader after the wrong thing.
            if (cause != nullptr) finding.fix = finding.check = "";
            explanation.findings.push_back(std::move(finding));
        }
    }

    void add_earlier_jobs() {
        const auto* error = find_where(job_.of_earlier_jobs(), [](auto* line) {
            return line->rule->tier < Tier::unexplained;
        });
        if (error == nullptr) return;
        explanation.findings.push_back({
            .id = "earlier-jobs",
            .severity = Severity::warning,
            .summary = fmt::format(
                "Errors of processes that ended before this job began were left out, such as {}.",
                (*error)->rule->id),
            .evidence = {evidence_of(**error)},
        });
    }

    Explanation explanation;

private:
    const Job& job_;
    const Catalogue& catalogue_;
};

bool starts_at_same_line(const Candidate& one, const Candidate& other) {
    return one.lines.front()->line == other.lines.front()->line &&
           one.lines.front()->text == other.lines.front()->text;
}

}  // namespace

Explanation explanation_of(const Job& job, const Catalogue& catalogue) {
    const Fate fate = fate_of(job);
    auto candidates = rank_candidates(job, fate);
    std::optional<Candidate> root;
    if (const auto* chosen = choose_root(candidates)) {
        root = *chosen;
    } else {
        root = unexplained_failure(candidates, job, catalogue);
    }
    auto doubt = root ? doubt_about(root->lines, job, fate) : std::nullopt;
    if (auto suggested = root ? cause_from_clue(*root, job) : std::nullopt) {
        root = std::move(suggested);
    } else if (auto exit = root ? exit_on_own_error(*root, job, fate, catalogue) : std::nullopt) {
        root = std::move(exit);
        doubt = doubt_about(root->lines, job, fate);
    }

    Composer composer(job, catalogue);
    if (root) {
        std::erase_if(candidates, [&](const auto& other) {
            return other.id() == root->id() ||
                   (other.is_cause() && starts_at_same_line(other, *root));
        });
        quote_last_words(root->diagnoses.front(), job, fate);
        quote_error_before_time_limit(root->diagnoses.front(), job, fate);
        for (auto& diagnosis : root->diagnoses)
            diagnosis.inferred |=
                job.may_have_run_again() || (doubt && !job.is_known_to_have_failed());
        composer.add(*root, Severity::error);
        composer.explanation.root_cause = composer.explanation.findings.front();
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::tier);
    for (const auto& candidate : candidates) {
        const auto* cause = root ? cause_behind(candidate, *root, candidates) : nullptr;
        const bool is_noise = cause != nullptr || candidate.tier > Tier::warning;
        composer.add(candidate,
                     is_noise                                               ? Severity::note
                     : candidate.is_cause() && candidate.id() != unknown_id ? Severity::error
                                                                            : Severity::warning,
                     cause);
    }
    if (doubt) composer.explanation.findings.push_back(std::move(*doubt));
    composer.add_earlier_jobs();
    return std::move(composer.explanation);
}

}  // namespace fabscope::diag
