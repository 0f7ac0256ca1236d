#include "diag/startup/outcome.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/collections.hpp"
#include "diag/live/log_cause.hpp"
#include "diag/startup/absentees.hpp"

namespace fabscope::diag {
namespace {

/// Longer than ranks take to start, and than a launcher takes to kill them.
constexpr Seconds telling_wait{5};
/// Sentries look ten times a second, so exits that are closer than this have no order.
constexpr Seconds telling_lead{0.5};

bool is_absence(const Finding& finding) { return finding.severity == Severity::error; }

/// Whether the output tells only of the job being ended, or of what the roll call knows better.
bool says_less_than_roll(const Finding& logged) {
    return logged.id == "time-limit" ||
           (!is_specific(logged) && !logged.id.starts_with("application-"));
}

}  // namespace

Explanation explain_stall(const std::vector<Finding>& absentees, const Explanation& logged) {
    Explanation explanation{.findings = absentees};
    if (absentees.empty() || !is_absence(absentees.front())) return explanation;
    explanation.root_cause = absentees.front();
    for (const auto& finding : logged.findings) {
        if (!says_less_than_roll(finding)) explanation.findings.push_back(finding);
    }
    for (const auto& consequence : logged.consequences) {
        const auto is_it = [&](const Finding& finding) { return finding.id == consequence.id; };
        if (consequence.id != "rank-missing" && std::ranges::any_of(explanation.findings, is_it)) {
            explanation.consequences.push_back(consequence);
        }
    }
    return explanation;
}

std::vector<Finding> absentees_of_failed_job(const Roll& roll) {
    Seconds longest_wait{};
    Seconds first_exit_inside{};
    for (const auto& [rank, entry] : roll.entries) {
        if (entry.answer.stage == StartupStage::returned) return {};
        if (entry.answer.stage != StartupStage::in_init) continue;
        longest_wait = std::max(longest_wait, entry.age);
        first_exit_inside = std::max(first_exit_inside, entry.exit_age);
    }
    // The roll as it stood before the launcher swept up.
    auto before = roll;
    for (auto& [rank, entry] : before.entries) {
        entry.out_of_touch = false;
        entry.answer.exited = entry.answer.stage == StartupStage::started &&
                              entry.exit_age > first_exit_inside + telling_lead;
    }
    auto absentees = longest_wait > Seconds(0) ? find_absentees(before) : std::vector<Finding>{};
    std::erase_if(absentees, [&](const Finding& finding) {
        if (finding.variant != "never-called-init" && finding.variant != "never-started")
            return true;
        const auto entry = before.entries.find(finding.ranks.front());
        const bool left_first = entry != before.entries.end() && entry->second.answer.exited;
        return !left_first && longest_wait - first_exit_inside < telling_wait;
    });
    for (auto& finding : absentees) finding.check.clear();  // Its process has gone.
    return absentees;
}

Explanation explain_failure(const std::vector<Finding>& absentees, Explanation logged,
                            const std::string& ending) {
    const bool output_says_more = logged.root_cause && !says_less_than_roll(*logged.root_cause);
    if (std::ranges::any_of(absentees, is_absence) && !output_says_more) {
        return explain_stall(absentees, logged);
    }
    if (!logged.root_cause) {
        logged.root_cause = {
            .id = "unknown",
            .summary =
                fmt::format("The job ended with {}, and its output does not say why.", ending),
            .fix = "If the program writes logs of its own, give those to `fabscope explain`.",
            .evidence = {{"The launcher ended with " + ending + "."}}};
        logged.findings.insert(logged.findings.begin(), *logged.root_cause);
    }
    append(logged.findings, absentees);
    return logged;
}

Explanation explain_success(const std::vector<Finding>& absentees) {
    return {.findings = as_latecomers(absentees)};
}

std::vector<Finding> as_latecomers(std::vector<Finding> absentees) {
    for (auto& finding : absentees) {
        if (!is_absence(finding)) continue;
        finding.severity = Severity::warning;
        finding.summary =
            "Start-up was late, and the job went on. At the deadline: " + finding.summary;
        finding.check.clear();
    }
    return absentees;
}

}  // namespace fabscope::diag
