#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "diag/logs/job/other_jobs.hpp"
#include "diag/logs/job/rank_hosts.hpp"
#include "diag/logs/job/side_files.hpp"
#include "diag/logs/scan/tally.hpp"

namespace fabscope::diag {

using Sightings = std::vector<const Sighting*>;

/// A job lists under this id the `output` that only a program prints.
inline constexpr std::string_view run_output_id = "[[run]]";

/// Containers reuse pids, so a process is known by its host too.
using ProcessId = std::pair<std::string, std::uint32_t>;
inline ProcessId process_of(const Sighting& sighting) { return {sighting.host, sighting.pid}; }

/// Of a finish or closing words: whether a script prints them whatever became of its program.
inline bool may_be_echoed(const Sighting* end) { return !end->captures[echoed_capture].empty(); }
/// Of the same: whether they may close only a part of the work.
inline bool may_close_a_part(const Sighting* end) {
    return !end->captures[partial_capture].empty();
}

/// "pid 41 on node1", or as much of it as is known.
std::string process_in_words(const Sighting& sighting);

inline constexpr int max_rank = 1 << 20;

/// The numbers in a list such as "3,14-15," or "[0008],[0010]". Gives up past `max_rank`.
std::set<int> numbers_in(std::string_view list);

/// "rank 9", "ranks 3 and 8-11".
std::string ranks_in_words(const std::set<int>& ranks);

/// What is known of a job beside its lines.
struct Circumstances {
    /// Unless this holds, a line that is absent proves nothing.
    bool all_read = true;
    bool has_failed = false;
    bool may_have_run_again = false;
    JobFilter filter;
    SideFiles side_files;
};

/// The sightings of one job, indexed. A machine's CANN folder also holds the logs of earlier jobs;
/// those are told apart by time and set aside.
class Job {
public:
    Job(const Tally& tally, const Circumstances& known);

    /// The same job, had these lines not been printed.
    Job without(const Sightings& lines) const;

    /// In the order of `sorts_before`, as all lists here are.
    const Sightings& all() const { return all_; }
    const Sightings& of_earlier_jobs() const { return earlier_; }
    const Sightings& with_id(std::string_view id) const;
    /// Whether any line has this id, whatever its rule's conditions.
    bool shows(std::string_view id) const { return !with_id(id).empty(); }
    bool shows_any(const Strings& ids) const;
    /// The output, results and series of that file.
    const Sightings& work_in_file_of(const Sighting& sighting) const;
    const Sightings& of_process(const Sighting& sighting) const;
    Sightings of_process(const Sighting& sighting, std::string_view id) const;

    /// The one host that is known to have this address.
    std::optional<std::string> host_at(std::string_view address) const;
    /// The host that a launcher or NCCL placed a rank on.
    std::optional<std::string> host_of_rank(int rank) const { return rank_hosts_.of_rank(rank); }
    /// The same for a task of Slurm's that is no rank.
    std::optional<std::string> host_of_task(int task) const { return rank_hosts_.of_task(task); }
    /// False if what srun started was another launcher, or its daemons.
    bool tasks_are_ranks() const { return !tasks_are_daemons() && !shows("tasks-start-ranks"); }
    bool tasks_are_daemons() const { return shows("tasks-are-daemons"); }

    /// False if lines were dropped for want of memory, so that nothing follows from an absence.
    bool complete() const { return complete_; }
    bool is_known_to_have_failed() const { return has_failed_; }
    /// Whether any error may be that of an earlier run.
    bool may_have_run_again() const { return may_have_run_again_; }

private:
    Job() = default;
    void index();

    Sightings all_;
    Sightings earlier_;
    std::map<std::string_view, Sightings> by_id_;
    std::map<std::string_view, Sightings> work_by_file_;
    std::map<ProcessId, Sightings> by_process_;
    std::map<std::string_view, std::set<std::string_view>> hosts_by_address_;
    RankHosts rank_hosts_;
    bool complete_ = true;
    bool has_failed_ = false;
    bool may_have_run_again_ = false;
};

}  // namespace fabscope::diag
