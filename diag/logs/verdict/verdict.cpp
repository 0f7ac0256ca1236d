#include "diag/logs/verdict/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/collections.hpp"
#include "diag/logs/scan/ignored_exception.hpp"
#include "diag/logs/verdict/composition.hpp"
#include "diag/logs/verdict/handled_exception.hpp"
#include "diag/logs/verdict/later_commands.hpp"

namespace fabscope::diag {
namespace {

Finding finding_about_handled(const Sightings& lines) {
    const auto* error = find_where(lines, [](auto* line) { return is_exception(line->text); });
    return {.id = "handled-exception",
            .severity = Severity::warning,
            .summary = "An exception ended a thread or an attempt, and the program then finished.",
            .fix = "Check that the job's results do not depend on what failed.",
            .evidence = {evidence_of(error == nullptr ? *lines.front() : **error)}};
}

Finding finding_about_later(const Finding& their_cause) {
    return {.id = "later-errors",
            .severity = Severity::warning,
            .summary = fmt::format("More errors came after the failed launch had ended ({}).",
                                   their_cause.id),
            .fix =
                "A later command may only lack its results. `set -e` ends a script at its first "
                "failure.",
            .evidence = their_cause.evidence};
}

bool has_an_error_of_its_own(const Job& launch) {
    const auto is_its_own = [](const Sighting* line) {
        return line->rule->tier <= Tier::stray && !line->rule->tolerated;
    };
    return launch.shows("mpi-call-failed") ||
           std::ranges::any_of(launch.with_id(unknown_id), is_its_own);
}

/// Empty unless `blamed` is the failure of a command that followed a launch with another cause.
std::optional<Explanation> explanation_of_first_launch(const Finding& blamed, const Job& job,
                                                       const Catalogue& catalogue) {
    if (blamed.id != "application-crash" && blamed.id != "application-abort" &&
        blamed.id != unknown_id)
        return std::nullopt;
    const auto later = lines_of_later_commands(job);
    if (later.empty()) return std::nullopt;
    const Job launch = job.without(later);
    auto explanation = explanation_of(launch, catalogue);
    const auto& root = explanation.root_cause;
    if (!root || root->id == blamed.id) return std::nullopt;
    // A bare report says less than any error below it, which may be a rank's that was pasted there.
    if (root->id == unknown_id && !has_an_error_of_its_own(launch)) return std::nullopt;
    if (const auto next = explanation_of(job.without(launch.all()), catalogue).root_cause)
        explanation.findings.push_back(finding_about_later(*next));
    return explanation;
}

}  // namespace

Explanation judge(const Tally& tally, const Catalogue& catalogue, const Circumstances& known) {
    const Job job(tally, known);
    // They count in full if anything else says that the job failed.
    if (const auto handled = handled_exceptions(job); !handled.empty()) {
        auto rest = explanation_of(job.without(handled), catalogue);
        if (!rest.root_cause) {
            rest.findings.insert(rest.findings.begin(), finding_about_handled(handled));
            return rest;
        }
    }
    auto whole = explanation_of(job, catalogue);
    if (!whole.root_cause) return whole;
    return explanation_of_first_launch(*whole.root_cause, job, catalogue)
        .value_or(std::move(whole));
}

}  // namespace fabscope::diag
