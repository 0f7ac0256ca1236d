#include "diag/logs/verdict/ranking.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "base/collections.hpp"

namespace fabscope::diag {
namespace {

std::optional<Candidate> candidate_from(Sightings sightings, const Job& job, Fate fate) {
    std::erase_if(sightings, [&](auto* line) { return !conditions_hold(*line, job, fate); });
    const auto fatal = not_survived(sightings, job, fate);
    // An error that the job got over still says more than the warnings beside it.
    const bool only_warns = std::ranges::all_of(
        fatal, [](const Sighting* line) { return line->rule->tier == Tier::warning; });
    if (!only_warns) sightings = fatal;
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
    for (const auto* line : sightings) {
        if (line->rule->tier == lead->tier) candidate.lines.push_back(line);
    }
    std::set<const Rule*> rules;
    for (const auto* line : fatal) {
        if (rules.insert(line->rule).second) append(candidate.explains, line->rule->explains);
    }
    candidate.tier = only_warns ? Tier::warning : lead->tier;
    candidate.diagnoses = assign_blame({.rule = lead, .sightings = sightings}, job);
    if (candidate.diagnoses.empty()) return std::nullopt;
    return candidate;
}

std::vector<Candidate> candidates_in(const Job& job, Fate fate) {
    std::vector<Candidate> candidates;
    std::set<std::string_view> ids;
    for (const auto* line : job.all()) {
        if (line->rule->tier == Tier::fact || !ids.insert(line->rule->id).second) continue;
        auto candidate = candidate_from(job.with_id(line->rule->id), job, fate);
        if (candidate) candidates.push_back(std::move(*candidate));
    }
    for (auto& cause : candidates) {
        for (const auto& effect : candidates) {
            if (effect.is_cause() && contains(cause.explains, effect.id()))
                append(cause.explains_in_turn, effect.explains);
        }
    }
    return candidates;
}

bool is_printed_before(const Candidate& one, const Candidate& other) {
    return is_above(*one.lines.front(), *other.lines.front());
}

/// Of two that explain each other. A launcher states a reason only after the survivors' complaints.
bool comes_first(const Candidate& one, const Candidate& other) {
    const bool states_reason = one.own_tier() == Tier::reason;
    if (states_reason != (other.own_tier() == Tier::reason)) return states_reason;
    return !is_printed_before(other, one) &&
           (is_printed_before(one, other) || one.tier < other.tier);
}

/// A launcher's word of a rank that left gives only its host to go by, and is in no order with what
/// the rank printed.
bool may_be_own_complaint(const Sighting& complaint, const Sighting& end) {
    const auto host = end.captures["peer"];
    return end.rule->blame == Blame::peer && (host.empty() || complaint.host == short_host(host));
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
    if (is_mutual && comes_first(effect, cause)) return false;
    // A crash makes its peers' connections fail, and what follows from that can end in a crash.
    if (cause.own_tier() >= effect.own_tier() && contains(effect.explains_in_turn, cause.id()) &&
        is_printed_before(effect, cause)) {
        return false;
    }
    if (cause.own_tier() != Tier::outcome || effect.tier > Tier::unexplained) return true;
    const auto* with_pid = find_where(cause.lines, [](auto* line) { return line->pid != 0; });
    const Sighting& crash = with_pid == nullptr ? *cause.lines.front() : **with_pid;
    return std::ranges::none_of(effect.lines, [&](const Sighting* line) {
        return may_be_own_complaint(*line, crash) ||
               ((line->same_process(crash) || effect.id() == unknown_id) && is_above(*line, crash));
    });
}

/// Whether nobody is to blame and yet nobody ended the job: what was asked for was not granted.
bool is_refusal(const Candidate& cause) {
    const Rule& rule = *cause.lines.front()->rule;
    return rule.blame == Blame::nobody && !rule.from_outside;
}

void promote_explainers(std::vector<Candidate>& candidates) {
    for (bool changed = true; changed;) {
        changed = false;
        for (auto& cause : candidates) {
            for (const auto& effect : candidates) {
                const bool is_failure = effect.is_cause() || effect.tier == Tier::consequence;
                const Tier earned = std::min(effect.tier, Tier::guess);
                if (cause.tier > Tier::warning || !is_failure || earned >= cause.tier ||
                    !explains(cause, effect))
                    continue;
                cause.tier = earned;
                changed = true;
            }
        }
    }
}

}  // namespace

std::vector<Candidate> rank_candidates(const Job& job, Fate fate) {
    auto candidates = candidates_in(job, fate);
    promote_explainers(candidates);
    return candidates;
}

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

const Candidate* cause_behind(const Candidate& effect, const Candidate& root,
                              const std::vector<Candidate>& candidates) {
    if (explains(root, effect)) return &root;
    if (effect.tier == Tier::warning || effect.tier == Tier::harmless) return nullptr;
    // An error before a time limit or a crash may be the real story.
    const bool may_be_the_story =
        effect.id() == unknown_id || effect.id() == "filesystem-unavailable";
    if (may_be_the_story && root.tier >= Tier::outcome &&
        sorts_before(effect.lines.front(), root.lines.front()))
        return nullptr;
    const auto* other = find_where(candidates, [&](const Candidate& cause) {
        return cause.is_cause() && explains(cause, effect);
    });
    if (other != nullptr) return other;
    // A refused launch starts no rank, so a crash or an abort is another launch's.
    const bool may_end_ranks = root.tier == Tier::reason && !is_refusal(root);
    return effect.tier > root.tier && (effect.tier != Tier::outcome || may_end_ranks) ? &root
                                                                                      : nullptr;
}

}  // namespace fabscope::diag
