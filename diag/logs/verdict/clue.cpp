#include "diag/logs/verdict/clue.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <utility>

#include "base/collections.hpp"
#include "diag/logs/blame/printers.hpp"

namespace fabscope::diag {
namespace {

const Rule& cause_of(const Sighting* clue) { return *clue->rule->suggests; }

bool gives_no_reason(const Candidate& root) {
    return root.id() == unknown_id ||
           (root.own_tier() >= Tier::outcome &&
            (root.id() == "application-abort" || root.id() == "application-crash"));
}

/// Whether a launcher or a library printed the line, so that the program's own words stand above.
bool only_reports_the_end(const Sighting& error) {
    static const Pattern abort("(?i)(?:MPI|SHMEM)[_-]ABORT|ERROR STOP");
    return error.rule->tier == Tier::consequence || abort.found_in(error.text);
}

/// Sightings by where they stand, since each of a large job's ranks may have its own.
class LineIndex {
public:
    LineIndex(const Job& job, std::initializer_list<std::string_view> ids,
              std::uint64_t Sighting::*which = &Sighting::line) {
        for (const auto id : ids) {
            for (const auto* line : job.with_id(id))
                lines_.emplace(Place(*line->file, line->*which), line);
        }
    }

    /// Those from `first` to `last` in the file of `other`.
    Sightings within(const Sighting& other, std::uint64_t first, std::uint64_t last) const {
        Sightings found;
        for (auto entry = lines_.lower_bound({*other.file, first});
             entry != lines_.end() && entry->first <= Place(*other.file, last); ++entry) {
            found.push_back(entry->second);
        }
        return found;
    }

    bool has_one_between(const Sighting& upper, const Sighting& lower) const {
        return !within(upper, upper.line + 1, lower.line - 1).empty();
    }

private:
    using Place = std::pair<std::string_view, std::uint64_t>;
    std::multimap<Place, const Sighting*> lines_;
};

class Messages {
public:
    explicit Messages(const Job& job)
        : clues_(job, {clue_id}),
          last_repeats_(job, {clue_id}, &Sighting::last_line),
          errors_(job, {unknown_id}),
          ends_(job, {"rank-exited", "job-ended"}) {}

    Sightings clues_in(const Sighting& error) const {
        constexpr std::uint64_t max_lines_above = 4;
        constexpr std::uint64_t max_lines_below = 8;
        const auto first = error.line - std::min(error.line, max_lines_above);
        auto clues = clues_.within(error, first, error.line + max_lines_below);
        // Each of many ranks may print the message before the first is reported.
        for (const auto* clue : last_repeats_.within(error, first, error.line))
            add_once(clues, clue);
        std::erase_if(clues, [&](const Sighting* clue) { return !belongs_to(*clue, error); });
        return clues;
    }

private:
    bool belongs_to(const Sighting& clue, const Sighting& error) const {
        if (clue.line == error.line) return true;
        const auto rank = clue.number("rank");
        if (rank && error.number("rank").value_or(*rank) != *rank) return false;
        // Above an exception stands its source code. C++, Julia and Rust may use a second line.
        static const Pattern goes_on("terminate called after|LoadError: |panicked at ");
        if (clue.line == error.line + 1 && goes_on.found_in(error.text)) return true;
        // A lost connection beside another error is most often a witness's.
        if (cause_of(&clue).tier != Tier::reason || error.rule->id == "application-crash")
            return false;
        if (only_reports_the_end(error))
            return clue.line < error.line && !errors_.has_one_between(clue, error);
        return clue.line > error.line && !ends_.has_one_between(error, clue);
    }

    LineIndex clues_;
    LineIndex last_repeats_;
    LineIndex errors_;
    LineIndex ends_;
};

/// The clue that states a reason if any does, and that no other explains. Null if two such
/// disagree.
const Sighting* deciding_clue(const Sightings& clues) {
    const Sighting* best = nullptr;
    for (const auto* clue : clues) {
        const Rule& cause = cause_of(clue);
        const auto outranks_it = [&](const Sighting* other) {
            const Rule& rival = cause_of(other);
            return rival.tier < cause.tier ||
                   (rival.tier == cause.tier && contains(rival.explains, cause.id));
        };
        if (std::ranges::any_of(clues, outranks_it)) continue;
        if (best != nullptr && cause_of(best).id != cause.id) return nullptr;
        if (best == nullptr) best = clue;
    }
    return best;
}

/// The lines of the best clue's rule that stand in the root's errors. None if an error would be
/// left unaccounted for, since it may be the real one.
Sightings lines_accounting_for(const Candidate& root, const Sighting& best,
                               const Messages& messages) {
    Sightings lines{&best};
    for (const auto* error : root.lines) {
        const auto clues = messages.clues_in(*error);
        const auto* alike = find_where(clues, [&](auto* clue) { return clue->rule == best.rule; });
        if (alike != nullptr) {
            if (*alike != &best) lines.push_back(*alike);
        } else if (pattern_in(error->text, *best.rule) != nullptr) {
            // The clue's repeats were only counted.
            lines.push_back(error);
        } else if (!only_reports_the_end(*error) && error->text != root.lines.front()->text) {
            return {};
        }
    }
    return lines;
}

Diagnosis diagnosis_from(const Sightings& lines, const Candidate& root, const Job& job) {
    Diagnosis diagnosis{.rule = &cause_of(lines.front()),
                        .sightings = lines,
                        .proof = {lines.front(), root.lines.front()}};
    if (diagnosis.rule->blame != Blame::printer)
        return assign_blame(std::move(diagnosis), job).front();
    find_printers(lines, diagnosis, job);
    const Diagnosis& ended = root.diagnoses.front();
    if (diagnosis.ranks.empty()) diagnosis.ranks = ended.ranks;
    if (diagnosis.suspects.empty() && diagnosis.ranks == ended.ranks)
        diagnosis.suspects = ended.suspects;
    return diagnosis;
}

}  // namespace

std::optional<Candidate> cause_from_clue(const Candidate& root, const Job& job) {
    if (!gives_no_reason(root) || !job.shows(clue_id)) return std::nullopt;
    const Messages messages(job);
    auto clues = messages.clues_in(*root.lines.front());
    std::erase_if(clues,
                  [&](const Sighting* clue) { return job.shows_any(clue->rule->unless_seen); });
    const Sighting* best = deciding_clue(clues);
    const auto lines = best == nullptr ? Sightings() : lines_accounting_for(root, *best, messages);
    if (lines.empty()) return std::nullopt;

    const Rule& cause = cause_of(best);
    Candidate suggested{.diagnoses = {diagnosis_from(lines, root, job)},
                        .tier = cause.tier,
                        .explains = cause.explains,
                        .lines = lines,
                        .count = lines.size()};
    suggested.explains.push_back(root.id());
    return suggested;
}

}  // namespace fabscope::diag
