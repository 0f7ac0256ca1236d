#include "bench/harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "base/collections.hpp"
#include "bench/table.hpp"

namespace fabscope::bench {
namespace {

/// The same on every rank, so that all skip the same sizes.
std::uint64_t agree_on_memory_limit(Job& job, const Options& options, Observer& observer) {
    constexpr std::uint64_t unlimited = GiB * GiB;
    // The other half is for MPI, which may copy a whole buffer.
    const auto half = free_memory_per_rank(job.ranks_on_my_host()).value_or(unlimited) / 2;
    const auto mine = std::min(half, options.memory_limit_bytes.value_or(unlimited));
    std::array negated{-static_cast<double>(mine)};
    observer.working("", 0, {});
    job.assemble(Cast::everyone).take_maxima(negated);
    return static_cast<std::uint64_t>(-negated[0]);
}

/// Ranks that have just woken may share a processor, for up to a second under a hypervisor, and
/// each message then costs a time slice. A warm-up of a fixed time would end within that spell. A
/// fixed count of exchanges outlasts it, and is over at once when there is none.
void settle(const Team& team, Observer& observer) {
    constexpr int exchanges = 400;
    constexpr Seconds patience{1.5};
    const auto start = Clock::now();
    for (int exchange = 0; exchange < exchanges; ++exchange) {
        observer.working("", 0, {});
        std::array spent{Seconds(Clock::now() - start).count()};
        team.take_maxima(spent);
        if (Seconds(spent[0]) > patience) return;
    }
}

}  // namespace

Harness::Harness(Job& job, const Options& options, Observer& observer)
    : job_(job),
      options_(options),
      observer_(observer),
      memory_limit_bytes_(agree_on_memory_limit(job, options, observer)) {}

std::optional<Outcome> Harness::run(const Benchmark& benchmark, std::uint64_t bytes) {
    if (curve_.benchmark != &benchmark) curve_ = {.benchmark = &benchmark};
    const Team& team = job_.assemble(benchmark.cast);
    if (std::exchange(last_team_, &team) != &team && team.includes_me()) settle(team, observer_);
    if (!team.includes_me() || curve_.is_abandoned) return std::nullopt;
    const auto needs = benchmark.needs(bytes, team.size);
    if (const auto reason = obstacle(needs, bytes, team.size)) {
        abandon(bytes, *reason);
        return std::nullopt;
    }
    if (bytes < needs.min_bytes) return std::nullopt;
    try {
        Trial trial({job_, team, options_, observer_, benchmark.name, bytes}, curve_.pace);
        auto outcome = benchmark.run(trial);
        curve_.pace = trial.pace();
        if (job_.rank() == 0) publish(trial, outcome);
        return outcome;
    } catch (const Unsupported& unsupported) {
        abandon(bytes, unsupported.what());
        return std::nullopt;
    }
}

std::optional<std::string> Harness::obstacle(const Needs& needs, std::uint64_t bytes,
                                             int ranks) const {
    if (ranks < 2) {
        return "it needs 2 ranks or more and this job has 1; start it with this MPI's own "
               "launcher, as in mpirun -n 2";
    }
    if (needs.memory_bytes > memory_limit_bytes_) {
        return fmt::format("a rank would need {} of memory for buffers, and may use {}",
                           format_bytes(needs.memory_bytes), format_bytes(memory_limit_bytes_));
    }
    if (bytes > needs.max_bytes) {
        return fmt::format("the offsets of {} such blocks do not fit in MPI's int", ranks);
    }
    if (bytes < needs.min_bytes && options_.sizes.sizes().back() < needs.min_bytes) {
        return fmt::format("on {} ranks its smallest size is {}", ranks,
                           format_bytes(needs.min_bytes));
    }
    return std::nullopt;
}

void Harness::abandon(std::uint64_t bytes, const std::string& reason) {
    curve_.is_abandoned = true;
    if (job_.rank() != 0) return;
    const auto from = curve_.has_rows ? fmt::format(" from {} up", format_bytes(bytes)) : "";
    const auto sentence = fmt::format("{} is skipped{}: {}", curve_.benchmark->name, from, reason);
    fmt::print(stderr, "fabscope-bench: {}\n", sentence);
    observer_.skipped(sentence);
}

void Harness::publish(const Trial& trial, const Outcome& outcome) {
    const Team& team = trial.team();
    std::vector<Measurement> figures;
    figures.reserve(outcome.figures.size());
    for (const auto& figure : outcome.figures) {
        figures.push_back({.bench = curve_.benchmark->name,
                           .metric = std::string(figure.metric),
                           .bytes = trial.bytes(),
                           .ranks = team.size,
                           .hosts = team.hosts,
                           .unit = std::string(figure.unit),
                           .median = figure.value,
                           .launches = {figure.value}});
    }
    observer_.measured(figures, trial.bytes_between_hosts());
    append(measurements_, figures);

    const bool is_first = !std::exchange(curve_.has_rows, true);
    if (options_.quiet) return;
    const Row row{*curve_.benchmark, trial.bytes(), outcome, team.size, team.hosts};
    fmt::print("{}{}", is_first ? table_heading(row, options_) : "", table_row(row, options_));
    std::fflush(stdout);
}

}  // namespace fabscope::bench
