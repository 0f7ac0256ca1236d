#include "bench/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/collections.hpp"

namespace fabscope::bench {
namespace {

// What is assumed while nothing has been measured: a 100 Mbit/s link, and a busy host.
constexpr double slow_link_bytes_per_second = 10e6;
constexpr double slow_memory_bytes_per_second = 200e6;

/// Large payloads may overrun a budget to get enough iterations. Small ones are that slow only when
/// ranks share a CPU, and more iterations would then only measure the scheduler for longer.
Seconds patience_for(const Loop& loop, Seconds most) {
    return loop.moved_bytes >= MiB ? most : Seconds::zero();
}

Quota warm_up_quota(const Options& options, const Loop& loop) {
    return {.budget = options.budget / 6,
            .wanted_iterations = 2,
            .patience = patience_for(loop, Seconds(0.1)),
            .is_required = false,
            .exact_iterations = options.warm_up};
}

Quota timed_quota(const Options& options, const Loop& loop) {
    return {.budget = options.budget,
            .wanted_iterations = 10,
            .patience = patience_for(loop, Seconds(0.25)),
            .exact_iterations = options.iterations};
}

Quota tail_quota(const Options& options) {
    if (!options.long_tail) return {.budget = options.budget / 5};
    return {.budget = options.budget, .wanted_iterations = 1000, .patience = Seconds(2)};
}

/// By nearest rank, so the answer is always a time that was seen.
double percentile_of(const std::vector<double>& sorted, std::size_t percent) {
    return sorted.at((sorted.size() * percent + 99) / 100 - 1);
}

}  // namespace

Trial::Trial(const Setting& setting, std::optional<Pace> earlier)
    : setting_(setting), pace_(earlier) {}

void Trial::announce(Seconds expected) const {
    setting_.observer.working(setting_.bench, bytes(), expected);
}

void Trial::announce_local_work(std::uint64_t bytes) const {
    announce(Seconds(static_cast<double>(bytes) / slow_memory_bytes_per_second));
}

void Trial::fill(Bytes bytes, const Pattern& pattern) const {
    announce_local_work(bytes.size());
    bench::fill(bytes, pattern);
}

void Trial::spoil_arrivals(const Loop& loop) const {
    for (const auto& arrival : loop.arrivals()) {
        announce_local_work(arrival.bytes.size());
        if (!arrival.is_running_sum) spoil(arrival.bytes, arrival.pattern);
    }
    loop.synchronize();
}

void Trial::verify_arrivals(const Loop& loop) const {
    loop.synchronize();
    for (const auto& arrival : loop.arrivals()) {
        announce_local_work(arrival.bytes.size());
        const auto mismatch = find_mismatch(arrival.bytes, arrival.pattern);
        if (!mismatch) continue;
        const auto origin = arrival.sender ? job().describe(team().job_ranks[*arrival.sender])
                                           : fmt::format("a sum over {} ranks", team().size);
        const auto detail = fmt::format(
            "{}: {} got {} from {} with {}; byte {} is {:#04x}, not {:#04x}", setting_.bench,
            job().describe(job().rank()), format_bytes(arrival.bytes.size()), origin,
            counted(mismatch->wrong_bytes, "wrong byte"), mismatch->first_offset,
            std::to_integer<int>(mismatch->found), std::to_integer<int>(mismatch->expected));
        setting_.observer.corrupted(detail);
        job().abort(ExitStatus::problem_found, "data corruption in " + detail);
    }
}

Pacer Trial::pacer_for(const Loop& loop) const {
    const auto moved = static_cast<double>(loop.moved_bytes);
    if (!pace_) return Pacer(Seconds(moved / slow_link_bytes_per_second));
    const auto moved_before = static_cast<double>(std::max<std::uint64_t>(pace_->moved_bytes, 1));
    return Pacer(pace_->per_iteration * std::max(1.0, moved / moved_before));
}

int Trial::run_pass(const Loop& loop, const Quota& quota, Pacer& pacer,
                    const std::function<void(int)>& batch) {
    Progress progress;
    const auto pass_start = Clock::now();
    while (const int iterations = pacer.next_batch(quota, progress)) {
        announce(pacer.per_iteration() * iterations);
        team().barrier();
        const auto batch_start = Clock::now();
        batch(iterations);
        const auto end = Clock::now();
        std::array seconds{Seconds(end - batch_start).count(), Seconds(end - pass_start).count()};
        team().take_maxima(seconds);
        pacer.record(iterations, Seconds(seconds[0]));
        progress = {progress.iterations + iterations, Seconds(seconds[1])};
        pace_ = {pacer.per_iteration(), loop.moved_bytes};
    }
    if (team().hosts.size() > 1) bytes_between_hosts_ += loop.crossing_bytes * progress.iterations;
    return progress.iterations;
}

Timing Trial::over_ranks(const Times& mine, int iterations) const {
    const std::array parts{mine.total.count(), mine.posting.count(), mine.computing.count()};
    const auto all = team().gather(parts);
    Timing timing{.fastest = Seconds::max(), .iterations = iterations};
    Times sum;
    double timekeepers = 0;
    for (std::size_t first = 0; first < all.size(); first += parts.size()) {
        const Seconds total(all[first] / iterations);
        if (total == Seconds::zero()) continue;
        ++timekeepers;
        sum.total += total;
        sum.posting += Seconds(all[first + 1] / iterations);
        sum.computing += Seconds(all[first + 2] / iterations);
        timing.fastest = std::min(timing.fastest, total);
        timing.slowest = std::max(timing.slowest, total);
    }
    if (timekeepers == 0) throw Error("the clock is too coarse to time so few iterations");
    timing.mean = {sum.total / timekeepers, sum.posting / timekeepers, sum.computing / timekeepers};
    return timing;
}

Seconds Trial::check(const Loop& loop) {
    auto pacer = pacer_for(loop);
    spoil_arrivals(loop);
    run_pass(loop, {.exact_iterations = 1}, pacer, loop.run);
    verify_arrivals(loop);
    return pacer.per_iteration();
}

Timing Trial::time(const Loop& loop) {
    auto pacer = pacer_for(loop);
    // Before the warm-up, which then undoes what this does to the caches.
    spoil_arrivals(loop);
    run_pass(loop, warm_up_quota(options(), loop), pacer, loop.run);
    Times mine;
    const int iterations = run_pass(loop, timed_quota(options(), loop), pacer, [&](int count) {
        const auto times = loop.run(count);
        mine = {mine.total + times.total, mine.posting + times.posting,
                mine.computing + times.computing};
    });
    verify_arrivals(loop);
    return over_ranks(mine, iterations);
}

std::vector<Figure> Trial::tail(const Loop& loop, double scale) {
    auto pacer = pacer_for(loop);
    std::vector<double> samples;
    run_pass(loop, tail_quota(options()), pacer, [&](int count) {
        std::array<double, Pacer::max_batch> batch{};
        for (int sample = 0; sample < count; ++sample) batch[sample] = loop.run(1).total.count();
        samples.insert(samples.end(), batch.begin(), batch.begin() + count);
    });
    verify_arrivals(loop);
    // The samples stay on their rank. Sending them could stall on a path that passes this size,
    // and changes the state of a TCP connection enough to move the next size's figure by a third.
    std::ranges::sort(samples);
    std::array worst{percentile_of(samples, 50), percentile_of(samples, 90),
                     percentile_of(samples, 99), samples.back()};
    team().take_maxima(worst);
    const auto [p50, p90, p99, max] = worst;
    std::vector figures{time_figure("p50", Seconds(p50) * scale),
                        time_figure("p99", Seconds(p99) * scale),
                        time_figure("max", Seconds(max) * scale)};
    if (options().long_tail) figures.push_back(detail(time_figure("p90", Seconds(p90) * scale)));
    return figures;
}

Outcome Trial::measure_latency(const Loop& loop, double scale) {
    check(loop);
    const auto timing = time(loop);
    const auto latency = timing.mean.total * scale;
    Outcome outcome{{time_figure("latency", latency)}, latency, timing.iterations};
    append(outcome.figures, tail(loop, scale));
    return outcome;
}

}  // namespace fabscope::bench
