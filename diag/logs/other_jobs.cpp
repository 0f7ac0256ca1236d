#include "diag/logs/other_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "diag/logs/job_ids.hpp"
#include "diag/logs/wording.hpp"

namespace fabscope::diag {
namespace {

/// The fact for a line in which a job's own output gives its id.
constexpr std::string_view own_id_fact = "own-job-id";

std::string_view listed_job_of(const Sighting& line) { return line.captures[listed_job_capture]; }

/// "job 7", "jobs 7 and 9", "jobs 7, 8, 9 and 40 more".
template <class Ids>
std::string jobs_in_words(const Ids& ids) {
    constexpr std::size_t max_named = 3;
    Strings words(ids.begin(), std::next(ids.begin(), std::min(ids.size(), max_named)));
    if (ids.size() > max_named) words.push_back(fmt::format("{} more", ids.size() - max_named));
    return (ids.size() == 1 ? "job " : "jobs ") + in_words(words);
}

/// The numbers that may be the id of the job that is meant.
std::set<std::string> guesses_from(const Tally& tally, const JobClues& clues) {
    auto guesses = clues.numbers;
    for (const auto& line : tally.sightings()) {
        if (line.rule->id == own_id_fact && !is_daemon_log(*line.file))
            guesses.emplace(line.captures["id"]);
    }
    return guesses;
}

/// Whether some file is neither a daemon's log nor a list of jobs.
bool holds_output(const Tally& tally, const JobClues& clues) {
    std::set<std::string_view> lists;
    for (const auto& line : tally.sightings()) {
        if (!listed_job_of(line).empty() && !is_daemon_log(*line.file)) lists.insert(*line.file);
    }
    return clues.plain_files > lists.size();
}

}  // namespace

bool are_of_different_jobs(const Sighting& one, const Sighting& other) {
    if (!one.rule->listed || !other.rule->listed) return false;
    const auto first = listed_job_of(one);
    const auto second = listed_job_of(other);
    return !first.empty() && !second.empty() && first != second;
}

bool JobClues::admit(std::string_view path) {
    const auto job = job_of_output(path);
    if (!job.empty() && !asked.empty() && !is_part_of_job(job, asked)) {
        skipped_output = true;
        return false;
    }
    if (is_daemon_log(path)) return true;
    ++plain_files;
    if (!job.empty()) {
        outputs.insert(job);
    } else if (!is_cann_log(path)) {
        for (auto& number : possible_jobs_of(path)) numbers.insert(std::move(number));
    }
    return true;
}

JobFilter::JobFilter(const Tally& tally, const JobClues& clues)
    : meant_(clues.outputs.begin(), clues.outputs.end()) {
    const auto guesses = guesses_from(tally, clues);
    const auto is_meant = [&](const std::string& id) {
        if (!clues.asked.empty()) return is_part_of_job(id, clues.asked);
        return clues.outputs.empty() ? guesses.contains(id) : clues.outputs.contains(id);
    };
    std::set<std::string> listed;
    for (const auto& line : tally.sightings()) {
        const std::string id(listed_job_of(line));
        if (id.empty()) continue;
        const std::string plain_id(line.captures[plain_job_capture]);
        listed.insert(id);
        if (!is_meant(id) && !is_meant(plain_id)) continue;
        meant_.insert(id);
        if (!plain_id.empty()) meant_.insert(plain_id);
    }
    if (clues.asked.empty()) {
        several_ = meant_.empty() ? listed : clues.outputs;
    } else if (meant_.empty() && (clues.skipped_output || !listed.empty()) &&
               !guesses.contains(clues.asked)) {
        throw InputError(
            fmt::format("the logs are of other jobs, and do not name job {}", clues.asked));
    } else {
        meant_.insert(clues.asked);
    }
    keeps_all_ = meant_.empty() && (several_.size() < 2 || !holds_output(tally, clues));
}

bool JobFilter::keeps(const Sighting& line) const {
    if (keeps_all_) return true;
    const auto id = listed_job_of(line);
    return id.empty() ? !is_daemon_log(*line.file) : meant_.contains(id);
}

std::optional<Finding> JobFilter::warning(const Tally& tally) const {
    if (several_.size() > 1) {
        const auto jobs = jobs_in_words(several_);
        return Finding{
            .id = "several-jobs",
            .severity = Severity::warning,
            .summary = keeps_all_ || !meant_.empty()
                           ? fmt::format("The logs are of {}, which were read as one.", jobs)
                           : fmt::format("Slurm's lines are of {}, and were left out, since the "
                                         "output does not say which is its own.",
                                         jobs),
            .fix = "Name the job that you mean with --job ID.",
        };
    }
    // An error that names no job is the likeliest to concern this one too.
    const auto comes_first = [](const Sighting* one, const Sighting* other) {
        const bool is_general = listed_job_of(*one).empty();
        return is_general == listed_job_of(*other).empty() ? sorts_before(one, other) : is_general;
    };
    const Sighting* error = nullptr;
    for (const auto& line : tally.sightings()) {
        if (keeps(line) || !tells_of_failure(*line.rule)) continue;
        if (error == nullptr || comes_first(&line, error)) error = &line;
    }
    if (error == nullptr) return std::nullopt;
    return Finding{
        .id = "other-jobs",
        .severity = Severity::warning,
        .summary =
            fmt::format("Slurm's lines that do not name {} were left out.", jobs_in_words(meant_)),
        .evidence = {evidence_of(*error)},
    };
}

}  // namespace fabscope::diag
