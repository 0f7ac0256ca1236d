#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/trial.hpp"
#include "results/measurement.hpp"

namespace fabscope::bench {

/// Takes one benchmark and size after another: picks the ranks, leaves out what cannot run, and
/// hands on the figures. Every rank of the job makes the same calls.
class Harness {
public:
    Harness(Job& job, const Options& options, Observer& observer);

    /// Nothing if the size was skipped, or if this rank sat it out.
    std::optional<Outcome> run(const Benchmark& benchmark, std::uint64_t bytes);

    /// Empty except on rank 0.
    const std::vector<Measurement>& measurements() const { return measurements_; }

private:
    /// How far the benchmark in hand has come.
    struct Curve {
        const Benchmark* benchmark = nullptr;
        std::optional<Pace> pace;
        bool has_rows = false;
        bool is_abandoned = false;
    };

    std::optional<std::string> obstacle(const Needs& needs, std::uint64_t bytes, int ranks) const;
    void abandon(std::uint64_t bytes, const std::string& reason);
    void publish(const Trial& trial, const Outcome& outcome);

    Job& job_;
    const Options& options_;
    Observer& observer_;
    std::uint64_t memory_limit_bytes_;
    Curve curve_;
    const Team* last_team_ = nullptr;
    std::vector<Measurement> measurements_;
};

}  // namespace fabscope::bench
