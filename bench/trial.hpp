#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "bench/benchmark.hpp"
#include "bench/job.hpp"
#include "bench/memory.hpp"
#include "bench/options.hpp"
#include "bench/pacing.hpp"
#include "bench/payload.hpp"

namespace fabscope::bench {

/// What a rank's clock showed. All zero on a rank that keeps no time, such as a receiver.
struct Times {
    Seconds total{};
    // Parts of the total, for non-blocking collectives.
    Seconds posting{};
    Seconds computing{};
};

/// Data that must be on this rank once a loop has run.
struct Arrival {
    Bytes bytes;
    Pattern pattern;
    /// The sender's rank in the team. A reduction has no single one.
    std::optional<int> sender;
    /// It builds on what is there, so it cannot be spoiled beforehand.
    bool is_running_sum = false;
};

/// The communication that a benchmark repeats.
struct Loop {
    std::function<Times(int iterations)> run;
    std::function<std::vector<Arrival>()> arrivals;
    /// Called between MPI's use of the arrivals' memory and the rank's own.
    std::function<void()> synchronize = [] {};
    /// The payload of one iteration over all ranks. It scales estimates of time.
    std::uint64_t moved_bytes = 0;
    /// The least of it that has to change hosts, if the team has several.
    std::uint64_t crossing_bytes = 0;
};

/// The time of one iteration, over the ranks that keep time.
struct Timing {
    Times mean;
    Seconds fastest{};
    Seconds slowest{};
    int iterations = 0;
};

/// How quick a benchmark's last loop was, from which its next is estimated.
struct Pace {
    Seconds per_iteration{};
    std::uint64_t moved_bytes = 0;
};

/// One benchmark at one size. It owns warm-up, iteration counts, checking and signs of progress.
/// Every rank of the team makes the same calls of check, time and tail, and gets the same answers.
class Trial {
public:
    struct Setting {
        const Job& job;
        const Team& team;
        const Options& options;
        Observer& observer;
        std::string_view bench;
        std::uint64_t bytes;
    };

    Trial(const Setting& setting, std::optional<Pace> earlier);

    const Job& job() const { return setting_.job; }
    const Team& team() const { return setting_.team; }
    const Options& options() const { return setting_.options; }
    std::uint64_t bytes() const { return setting_.bytes; }

    /// Writes a payload. Use this for any that may be large: it reports progress.
    void fill(Bytes bytes, const Pattern& pattern) const;
    /// Reports progress before work that takes about as long as writing `bytes` of fresh memory.
    void announce_local_work(std::uint64_t bytes) const;

    /// Runs one iteration, checks what arrived, and returns how long the slowest rank took.
    /// Wrong data ends the job, here and in the other passes.
    Seconds check(const Loop& loop);
    /// Warms up, measures, and checks what the last iteration left.
    Timing time(const Loop& loop);
    /// p50, p99 and max of single iterations, each the worst of any rank, times `scale`. A long
    /// tail adds p90, as OSU's has it.
    std::vector<Figure> tail(const Loop& loop, double scale = 1);
    /// All three, for a benchmark whose headline is the mean time of an iteration times `scale`.
    Outcome measure_latency(const Loop& loop, double scale = 1);

    std::optional<Pace> pace() const { return pace_; }
    std::uint64_t bytes_between_hosts() const { return bytes_between_hosts_; }

private:
    Pacer pacer_for(const Loop& loop) const;
    /// Calls `batch` with counts that all ranks agree on until `quota` is met. Returns their sum.
    int run_pass(const Loop& loop, const Quota& quota, Pacer& pacer,
                 const std::function<void(int)>& batch);
    Timing over_ranks(const Times& mine, int iterations) const;
    void spoil_arrivals(const Loop& loop) const;
    void verify_arrivals(const Loop& loop) const;
    void announce(Seconds expected) const;

    Setting setting_;
    std::optional<Pace> pace_;
    std::uint64_t bytes_between_hosts_ = 0;
};

/// Times `iterations` calls of `step` with two readings of the clock in all.
template <class Step>
Times time_repeated(int iterations, Step step) {
    const auto start = Clock::now();
    for (int iteration = 0; iteration < iterations; ++iteration) step();
    return {.total = Clock::now() - start};
}

}  // namespace fabscope::bench
