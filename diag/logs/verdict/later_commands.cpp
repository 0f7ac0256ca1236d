#include "diag/logs/verdict/later_commands.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <map>

namespace fabscope::diag {
namespace {

constexpr std::string_view missing_input_id = "input-missing";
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

bool is_a_crash(const Rule& rule) {
    return rule.id == traceback_id || rule.id == "application-crash";
}

bool is_a_commands_error(const Sighting& line) {
    const Rule& rule = *line.rule;
    return rule.id == unknown_id && rule.tier == Tier::stray && !rule.incidental && line.pid == 0;
}

bool is_of_later_command(const Sighting& line, const FailedLaunch& launch) {
    const Rule& rule = *line.rule;
    // A rank that lacks a file says so before anyone misses it. Only a rank's line names a host.
    if (rule.id == missing_input_id) {
        // A scan goes on to its other cases, and only then reads the results of all.
        const bool has_ended = launch.last_report < line.line || launch.final_report < line.line;
        return line.line > launch.first_sign && line.host.empty() &&
               (has_ended || launch.last_result < launch.first_sign);
    }
    // A second attempt got to work.
    if (launch.last_result > std::min(launch.last_report, launch.final_report)) return false;
    // Its sentence may be wrapped.
    if (line.line - 1 > launch.final_report)
        return is_a_crash(rule) || rule.id == "application-abort" || is_a_commands_error(line);
    // The launcher would have reported a rank that crashed.
    return launch.final_report == nowhere && line.line > launch.last_report &&
           (is_a_crash(rule) || (is_a_commands_error(line) && rule.tolerated));
}

/// Whether it says only that a program failed. A library's or the scheduler's reason may be the
/// launch's wherever it stands, since standard output is often pasted below the errors.
bool is_a_bare_failure(const Rule& rule) {
    if (rule.tier == Tier::fact) {
        return rule.id == traceback_id || rule.id == uncaught_id || rule.id == clue_id ||
               rule.id == "last-words";
    }
    if (rule.tier == Tier::guess) return !rule.from_outside && rule.id != "node-failure";
    return is_a_crash(rule) || rule.id == "application-abort" || rule.tier == Tier::stray ||
           (rule.tier == Tier::consequence && !rule.listed);
}

}  // namespace

Sightings lines_of_later_commands(const Job& job) {
    const auto launches = failed_launches_by_file(job);
    std::map<std::string_view, std::uint64_t> starts;
    for (const auto* line : job.all()) {
        const auto launch = launches.find(*line->file);
        if (launch == launches.end() || !is_of_later_command(*line, launch->second)) continue;
        auto& start = starts.try_emplace(launch->first, line->line).first->second;
        start = std::min(start, line->line);
    }
    Sightings lines;
    std::ranges::copy_if(job.all(), std::back_inserter(lines), [&](const Sighting* line) {
        const auto start = starts.find(*line->file);
        return start != starts.end() && line->line >= start->second &&
               is_a_bare_failure(*line->rule);
    });
    return lines;
}

}  // namespace fabscope::diag
