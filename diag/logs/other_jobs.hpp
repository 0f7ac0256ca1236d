#pragma once

// Slurm's logs and tables cover many jobs, and another job's end must not be given as this one's.

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "diag/logs/tally.hpp"
#include "results/finding.hpp"

namespace fabscope::diag {

bool are_of_different_jobs(const Sighting& one, const Sighting& other);

/// What the user and the files' names say of the job that is meant.
struct JobClues {
    /// Empty unless the user named one.
    std::string asked;
    /// The jobs whose output was read, and whether any other's was passed over.
    std::set<std::string> outputs;
    bool skipped_output = false;
    /// Numbers in the other names, which mean a job only if Slurm's lines list it.
    std::set<std::string> numbers;
    /// How many of the files are not a daemon's log.
    std::size_t plain_files = 0;

    /// Returns false for the output of another job than the one asked for.
    bool admit(std::string_view path);
};

/// Tells the lines of the job that is meant from the rest. If the clues name no job, the books of
/// several are left out beside a job's output, and kept where there is nothing else.
class JobFilter {
public:
    JobFilter() = default;
    /// Throws InputError if the logs name jobs, and the one that was asked for is not among them.
    JobFilter(const Tally& tally, const JobClues& clues);

    bool keeps(const Sighting& line) const;
    /// Says what was left out, or that several jobs were read as one.
    std::optional<Finding> warning(const Tally& tally) const;

private:
    std::set<std::string, std::less<>> meant_;
    /// The jobs that nothing chooses between.
    std::set<std::string> several_;
    bool keeps_all_ = true;
};

}  // namespace fabscope::diag
