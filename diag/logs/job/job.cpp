#include "diag/logs/job/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace fabscope::diag {
namespace {

struct Lifetime {
    double first = std::numeric_limits<double>::max();
    double last = 0;
    bool start_known = false;
    bool failed = false;
};

bool from_cann_folder(const Sighting& sighting) {
    return sighting.clock == Clock::cann_local && is_cann_log(*sighting.file);
}

std::map<ProcessId, Lifetime> lifetimes_in(const Tally& tally) {
    std::map<ProcessId, Lifetime> lifetimes;
    for (const auto& sighting : tally.sightings()) {
        if (!from_cann_folder(sighting)) continue;
        Lifetime& life = lifetimes[process_of(sighting)];
        life.first = std::min(life.first, sighting.seconds);
        life.last = std::max(life.last, sighting.last_seconds);
        life.start_known = life.start_known || sighting.rule->id == "hccl-entry";
        life.failed = life.failed || sighting.rule->tier < Tier::unexplained;
    }
    return lifetimes;
}

/// The time before which a process that was last heard from belongs to an earlier job. It is found
/// by walking back from the last failure through the failing processes that overlap it.
double start_of_last_failed_job(const std::map<ProcessId, Lifetime>& lifetimes) {
    // A rank that dies at once is last heard from a little before its peers are first.
    constexpr double start_spread_seconds = 300;
    // A process with only its errors in the input may have waited this long before printing them.
    constexpr double longest_wait_seconds = 2 * 3600;
    std::vector<Lifetime> failed;
    for (const auto& entry : lifetimes) {
        if (entry.second.failed) failed.push_back(entry.second);
    }
    std::ranges::sort(failed, std::greater{}, &Lifetime::last);
    double start = failed.empty() ? 0 : failed.front().last;
    for (const auto& life : failed) {
        if (life.last < start) break;
        start = std::min(
            start, life.first - (life.start_known ? start_spread_seconds : longest_wait_seconds));
    }
    return start;
}

bool heads_uncaught_traceback(const Sighting& line) {
    return line.rule->id == traceback_id && !line.captures["uncaught"].empty() &&
           line.captures["only_a_stack"].empty();
}

template <class Map, class Key>
const Sightings& listed_under(const Map& map, const Key& key) {
    static const Sightings none;
    const auto found = map.find(key);
    return found == map.end() ? none : found->second;
}

}  // namespace

std::string process_in_words(const Sighting& sighting) {
    if (sighting.pid == 0)
        return sighting.host.empty() ? "a process" : "a process on " + sighting.host;
    return fmt::format("pid {}{}{}", sighting.pid, sighting.host.empty() ? "" : " on ",
                       sighting.host);
}

std::set<int> numbers_in(std::string_view list) {
    std::set<int> numbers;
    int left = max_rank;
    for (const auto& item : split(list, ",[]; ")) {
        const auto ends = split(item, "-");
        if (ends.empty() || item.starts_with('-')) continue;
        const auto low = to_number<int>(ends.front());
        const auto high = to_number<int>(ends.back());
        if (!low || !high || *high > max_rank) continue;
        for (int number = *low; number <= *high && left > 0; ++number, --left)
            numbers.insert(numbers.end(), number);
    }
    return numbers;
}

std::string ranks_in_words(const std::set<int>& ranks) {
    constexpr std::size_t max_runs = 12;
    Strings runs;
    for (auto rank = ranks.begin(); rank != ranks.end();) {
        if (runs.size() == max_runs) {
            runs.push_back(fmt::format("{} more", std::distance(rank, ranks.end())));
            break;
        }
        const int first = *rank;
        int last = first;
        while (++rank != ranks.end() && *rank == last + 1) ++last;
        runs.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    }
    return ranks.empty() ? "" : (ranks.size() == 1 ? "rank " : "ranks ") + in_words(runs);
}

Job::Job(const Tally& tally, const Circumstances& known)
    : complete_(known.all_read && !tally.overflowed()),
      has_failed_(known.has_failed),
      may_have_run_again_(known.may_have_run_again) {
    const auto lifetimes = lifetimes_in(tally);
    const double start = start_of_last_failed_job(lifetimes);
    for (const auto& sighting : tally.sightings()) {
        if (!known.filter.keeps(sighting) || !known.side_files.keeps(sighting, known.filter))
            continue;
        const bool is_earlier =
            from_cann_folder(sighting) && lifetimes.at(process_of(sighting)).last < start &&
            // A device logs under a pid of its own, and may only do so at the start.
            !mentions(*sighting.file, "device-");
        (is_earlier ? earlier_ : all_).push_back(&sighting);
    }
    std::ranges::stable_sort(all_, sorts_before);
    std::ranges::stable_sort(earlier_, sorts_before);
    index();
}

Job Job::without(const Sightings& lines) const {
    const std::set left_out(lines.begin(), lines.end());
    Job rest;
    rest.all_ = all_;
    std::erase_if(rest.all_, [&](const Sighting* line) { return left_out.contains(line); });
    rest.earlier_ = earlier_;
    rest.complete_ = complete_;
    rest.has_failed_ = has_failed_;
    rest.may_have_run_again_ = may_have_run_again_;
    rest.index();
    return rest;
}

void Job::index() {
    for (const auto* sighting : all_) {
        const auto& id = sighting->rule->id;
        by_id_[id].push_back(sighting);
        if (heads_uncaught_traceback(*sighting)) by_id_[uncaught_id].push_back(sighting);
        if (id == output_id && !sighting->captures[run_capture].empty())
            by_id_[run_output_id].push_back(sighting);
        if (id == output_id || id == result_id || id == series_id)
            work_by_file_[*sighting->file].push_back(sighting);
        if (sighting->pid != 0) by_process_[process_of(*sighting)].push_back(sighting);
        if (sighting->host.empty()) continue;
        for (const auto* name : {"own_address", "own_device_address"}) {
            if (const auto address = sighting->captures[name]; !address.empty()) {
                hosts_by_address_[address].insert(sighting->host);
            }
        }
    }
    rank_hosts_ = RankHosts(all_, tasks_are_ranks());
}

const Sightings& Job::with_id(std::string_view id) const { return listed_under(by_id_, id); }

bool Job::shows_any(const Strings& ids) const {
    return std::ranges::any_of(ids, [&](const std::string& id) { return shows(id); });
}

const Sightings& Job::work_in_file_of(const Sighting& sighting) const {
    return listed_under(work_by_file_, *sighting.file);
}

const Sightings& Job::of_process(const Sighting& sighting) const {
    return listed_under(by_process_, process_of(sighting));
}

Sightings Job::of_process(const Sighting& sighting, std::string_view id) const {
    Sightings found;
    for (const auto* other : of_process(sighting)) {
        if (other->rule->id == id) found.push_back(other);
    }
    return found;
}

std::optional<std::string> Job::host_at(std::string_view address) const {
    const auto found = hosts_by_address_.find(address);
    if (found == hosts_by_address_.end() || found->second.size() != 1) return std::nullopt;
    return std::string(*found->second.begin());
}

}  // namespace fabscope::diag
