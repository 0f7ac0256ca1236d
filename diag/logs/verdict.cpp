#include "diag/logs/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/collections.hpp"
#include "diag/logs/cleaning.hpp"
#include "diag/logs/survival.hpp"
#include "diag/logs/wording.hpp"

namespace fabscope::diag {
namespace {

/// Everything that the logs show under one id.
struct Candidate {
    /// More than one where each process has its own.
    std::vector<Diagnosis> diagnoses;
    /// A warning that explains something takes the tier of what it explains.
    Tier tier;
    Strings explains;
    /// The lines that carry its tier.
    Sightings lines;
    std::uint64_t count = 0;

    const std::string& id() const { return diagnoses.front().rule->id; }
    bool is_cause() const { return tier < Tier::warning; }
};

std::optional<Candidate> candidate_from(Sightings sightings, const Job& job, Fate fate) {
    std::erase_if(sightings, [&](auto* line) { return !conditions_hold(*line->rule, job, fate); });
    const auto fatal = not_survived(sightings, job, fate);
    if (!fatal.empty()) sightings = fatal;
    if (sightings.empty()) return std::nullopt;

    // The best tier leads, and within it the rule defined last, which is the most particular.
    const Rule* lead = sightings.front()->rule;
    Candidate candidate;
    for (const auto* line : sightings) {
        if (std::tuple(line->rule->tier, lead) < std::tuple(lead->tier, line->rule))
            lead = line->rule;
        candidate.count += line->count;
    }
    std::stable_partition(sightings.begin(), sightings.end(),
                          [&](auto* line) { return line->rule->tier == lead->tier; });
    std::set<const Rule*> rules;
    for (const auto* line : sightings) {
        if (line->rule->tier == lead->tier) candidate.lines.push_back(line);
        if (!fatal.empty() && rules.insert(line->rule).second)
            append(candidate.explains, line->rule->explains);
    }
    candidate.tier = fatal.empty() ? Tier::warning : lead->tier;
    candidate.diagnoses = assign_blame({.rule = lead, .sightings = sightings}, job);
    if (candidate.diagnoses.empty()) return std::nullopt;
    return candidate;
}

std::vector<Candidate> candidates_in(const Job& job) {
    const Fate fate = fate_of(job);
    std::vector<Candidate> candidates;
    std::set<std::string_view> ids;
    for (const auto* line : job.all()) {
        if (line->rule->tier == Tier::fact || !ids.insert(line->rule->id).second) continue;
        auto candidate = candidate_from(job.with_id(line->rule->id), job, fate);
        if (candidate) candidates.push_back(std::move(*candidate));
    }
    return candidates;
}

bool is_printed_before(const Candidate& one, const Candidate& other) {
    return *one.lines.front()->file == *other.lines.front()->file &&
           one.lines.front()->line < other.lines.front()->line;
}

/// A crash explains its peers' complaints, but not one that its own process printed beforehand,
/// nor a library's unknown error that anyone did.
bool explains(const Candidate& cause, const Candidate& effect) {
    if (&cause == &effect || !contains(cause.explains, effect.id())) return false;
    // A rank that crashes while the scheduler ends the job did not make it run out of time.
    if (effect.id() == "time-limit" && cause.tier == Tier::outcome &&
        is_printed_before(effect, cause)) {
        return false;
    }
    // A lost daemon can hang a job until its time is up, and the end of its time kills the daemons.
    const bool is_mutual = effect.is_cause() && contains(effect.explains, cause.id());
    if (is_mutual && !is_printed_before(cause, effect) &&
        (is_printed_before(effect, cause) || effect.tier < cause.tier)) {
        return false;
    }
    if (cause.diagnoses.front().rule->tier != Tier::outcome || effect.tier > Tier::unexplained)
        return true;
    const auto* with_pid = find_where(cause.lines, [](auto* line) { return line->pid != 0; });
    const Sighting& crash = with_pid == nullptr ? *cause.lines.front() : **with_pid;
    return std::ranges::none_of(effect.lines, [&](const Sighting* line) {
        return (line->same_process(crash) || effect.id() == unknown_id) &&
               *line->file == *crash.file && line->line < crash.line;
    });
}

void promote_warnings(std::vector<Candidate>& candidates) {
    for (bool changed = true; changed;) {
        changed = false;
        for (auto& warning : candidates) {
            for (const auto& effect : candidates) {
                const bool is_failure = effect.is_cause() || effect.tier == Tier::consequence;
                const Tier earned = std::min(effect.tier, Tier::guess);
                if (warning.tier > Tier::warning || !is_failure || earned >= warning.tier ||
                    !explains(warning, effect))
                    continue;
                warning.tier = earned;
                changed = true;
            }
        }
    }
}

/// Of the causes that no other explains: the best tier, and then the first to be printed.
const Candidate* choose_root(const std::vector<Candidate>& candidates) {
    const auto standing = [&](const Candidate& candidate) {
        const auto explains_it = [&](const Candidate& other) {
            return other.is_cause() && explains(other, candidate);
        };
        return std::tuple(std::ranges::any_of(candidates, explains_it), candidate.tier);
    };
    const Candidate* root = nullptr;
    for (const auto& candidate : candidates) {
        if (!candidate.is_cause()) continue;
        if (root == nullptr || standing(candidate) < standing(*root) ||
            (standing(candidate) == standing(*root) &&
             sorts_before(candidate.lines.front(), root->lines.front()))) {
            root = &candidate;
        }
    }
    return root;
}

/// The cause that a candidate follows from, or null if it is a trouble of its own.
const Candidate* cause_behind(const Candidate& effect, const Candidate& root,
                              const std::vector<Candidate>& candidates) {
    if (explains(root, effect)) return &root;
    if (effect.tier == Tier::warning || effect.tier == Tier::harmless) return nullptr;
    // An error before a time limit or a crash may be the real story.
    if (effect.id() == unknown_id && root.tier >= Tier::outcome &&
        sorts_before(effect.lines.front(), root.lines.front()))
        return nullptr;
    const auto* other = find_where(candidates, [&](const Candidate& cause) {
        return cause.is_cause() && explains(cause, effect);
    });
    if (other != nullptr) return other;
    return effect.tier > root.tier && (effect.tier != Tier::outcome || root.tier == Tier::reason)
               ? &root
               : nullptr;
}

/// For a job that only says that it died, or only ends on words of failure: they are all there is
/// to quote.
std::optional<Candidate> unexplained_failure(const std::vector<Candidate>& candidates,
                                             const Job& job, const Catalogue& catalogue) {
    const auto* death =
        find_where(candidates, [](const auto& other) { return other.tier == Tier::consequence; });
    auto lines = unfinished_last_words(job);
    if (death != nullptr) {
        const Sighting& first = *death->lines.front();
        std::erase_if(lines, [&](auto* line) {
            return *line->file != *first.file || line->line >= first.line;
        });
        append(lines, death->lines);
    }
    if (lines.empty()) lines = uncaught_exceptions(job);
    const Rule* unknown = catalogue.find(unknown_id);
    if (lines.empty() || unknown == nullptr) return std::nullopt;
    return Candidate{assign_blame({.rule = unknown, .sightings = lines}, job),
                     Tier::stray,
                     {},
                     lines,
                     death == nullptr ? lines.size() : death->count};
}

/// A program that stops itself has usually just said why, in words that no rule can know.
void quote_last_words(Diagnosis& root, const Job& job) {
    if (root.rule->tier != Tier::outcome || root.rule->blame != Blame::printer) return;
    const auto* words = find_where(job.with_id(unknown_id),
                                   [](auto* line) { return line->rule->tier == Tier::stray; });
    if (words != nullptr) root.proof = {root.sightings.front(), *words};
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
            .evidence = {{readable((*error)->text), readable(*(*error)->file), (*error)->line}},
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

Explanation judge(const Tally& tally, const Catalogue& catalogue, bool all_read) {
    const Job job(tally, all_read);
    auto candidates = candidates_in(job);
    promote_warnings(candidates);
    std::optional<Candidate> root;
    if (const auto* chosen = choose_root(candidates)) {
        root = *chosen;
    } else {
        root = unexplained_failure(candidates, job, catalogue);
    }

    Composer composer(job, catalogue);
    if (root) {
        std::erase_if(candidates, [&](const auto& other) {
            return other.id() == root->id() ||
                   (other.is_cause() && starts_at_same_line(other, *root));
        });
        quote_last_words(root->diagnoses.front(), job);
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
    composer.add_earlier_jobs();
    return std::move(composer.explanation);
}

}  // namespace fabscope::diag
