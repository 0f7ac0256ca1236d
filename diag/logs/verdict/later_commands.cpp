#include "diag/logs/verdict/later_commands.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <map>

#include "diag/logs/text/rank_tag.hpp"

namespace fabscope::diag {
namespace {

constexpr auto nowhere = std::numeric_limits<std::uint64_t>::max();

/// Where one file shows a launch failing. A line that it lacks is `nowhere`.
struct FailedLaunch {
    /// A rank's or the shell's complaint, or the launcher's first report.
    std::uint64_t first_sign = nowhere;
    std::uint64_t last_report = nowhere;
    /// The first report after which no rank can print.
    std::uint64_t final_report = nowhere;
    std::uint64_t last_result = 0;
};

std::map<std::string_view, FailedLaunch> failed_launches_by_file(const Job& job) {
    std::map<std::string_view, FailedLaunch> launches;
    for (const auto* complaint : job.with_id("sign-of-failure")) {
        auto& launch = launches[*complaint->file];
        launch.first_sign = std::min(launch.first_sign, complaint->line);
    }
    for (const auto* report : job.with_id("launch-report")) {
        auto& launch = launches[*report->file];
        launch.first_sign = std::min(launch.first_sign, report->line);
        if (launch.last_report == nowhere || launch.last_report < report->last_line)
            launch.last_report = report->last_line;
        if (!report->captures["final"].empty())
            launch.final_report = std::min(launch.final_report, report->line);
    }
    for (const auto* result : job.with_id(result_id)) {
        const auto launch = launches.find(*result->file);
        if (launch != launches.end()) launch->second.last_result = result->last_line;
    }
    return launches;
}

/// Hydra's banner is on standard output, and in no order with its daemons' lines.
bool is_a_crash(const Sighting& line) {
    static const Pattern banner("EXIT (?:CODE|STRING): |KILLED BY SIGNAL: ");
    const auto& id = line.rule->id;
    return id == traceback_id || (id == "application-crash" && !banner.found_in(line.text));
}

bool is_a_commands_error(const Sighting& line) {
    const Rule& rule = *line.rule;
    return rule.id == unknown_id && rule.tier == Tier::stray && !rule.incidental && line.pid == 0;
}

/// A rank that lacks a file says so before anyone misses it.
bool lacks_its_results(const Sighting& missing, const FailedLaunch& launch) {
    // Only a rank's line names a host.
    if (missing.line <= launch.first_sign || !missing.host.empty()) return false;
    // A scan goes on to its other cases, and only then reads the results of all.
    if (std::min(launch.last_report, launch.final_report) < missing.line) return true;
    return missing.captures["tool"].empty() && launch.last_result < launch.first_sign;
}

bool is_of_later_command(const Sighting& line, const FailedLaunch& launch) {
    const Rule& rule = *line.rule;
    if (rule.id == "input-missing") return lacks_its_results(line, launch);
    // A second attempt got to work.
    if (launch.last_result > std::min(launch.last_report, launch.final_report)) return false;
    if (launch.final_report != nowhere) {
        // Its sentence may be wrapped.
        return line.line > launch.final_report + 1 &&
               (is_a_crash(line) || rule.id == "application-abort" || is_a_commands_error(line));
    }
    // The launcher would have reported a rank that crashed, unless the log is cut.
    return line.line > launch.last_report && !has_rank_tag(line.text) &&
           (is_a_crash(line) || (is_a_commands_error(line) && rule.tolerated));
}

/// Whether it says only that a program failed. A library's or the scheduler's reason may be the
/// launch's wherever it stands, since standard output is often pasted below the errors.
bool is_a_bare_failure(const Sighting& line) {
    const Rule& rule = *line.rule;
    if (rule.tier == Tier::fact) {
        return rule.id == traceback_id || rule.id == uncaught_id || rule.id == clue_id ||
               rule.id == "last-words";
    }
    if (rule.tier == Tier::guess) return !rule.from_outside && rule.id != "node-failure";
    // mpirun says this of a rank that aborted too.
    if (rule.id == "rank-missing") return rule.tier == Tier::outcome;
    return is_a_crash(line) || rule.id == "application-abort" || rule.tier == Tier::stray ||
           (rule.tier == Tier::consequence && !rule.listed);
}

}  // namespace

Sightings lines_of_later_commands(const Job& job) {
    const auto launches = failed_launches_by_file(job);
    FirstLines starts;
    for (const auto* line : job.all()) {
        const auto launch = launches.find(*line->file);
        if (launch != launches.end() && is_of_later_command(*line, launch->second))
            starts.add(*line);
    }
    Sightings lines;
    std::ranges::copy_if(job.all(), std::back_inserter(lines), [&](const Sighting* line) {
        return starts.reach(*line) && is_a_bare_failure(*line);
    });
    return lines;
}

}  // namespace fabscope::diag
