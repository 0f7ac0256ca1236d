#include "diag/logs/job_ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/collections.hpp"

namespace fabscope::diag {
namespace {

std::string_view file_name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }

void capture_heading_of_scontrol(std::string_view above, Captures& captures) {
    static const Pattern heading(
        R"((?s).*\bJobId=(?P<id>\d+) (?:ArrayJobId=(?P<array>\d+) ArrayTaskId=(?P<task>\d+) )?)");
    // The state is the fourth line of a job's record.
    constexpr std::size_t max_distance_bytes = 1024;
    Captures found;
    heading.capture(above.substr(above.size() - std::min(above.size(), max_distance_bytes)), found);
    if (found["array"].empty()) return captures.add(listed_job_capture, found["id"]);
    captures.add(listed_job_capture, fmt::format("{}_{}", found["array"], found["task"]));
    captures.add(plain_job_capture, found["id"]);
}

}  // namespace

bool is_job_id(std::string_view text) {
    static const Pattern id(R"(^\d{1,10}(?:_\d{1,10})?$)");
    return id.found_in(text);
}

bool is_part_of_job(std::string_view id, std::string_view job) {
    return id == job || id.substr(0, id.find('_')) == job;
}

bool is_daemon_log(std::string_view path) {
    const auto name = file_name_in(path);
    return mentions(name, "slurmctld") || name.starts_with("slurmd");
}

std::string job_of_output(std::string_view path) {
    static const Pattern output(R"(^slurm-(?P<id>\d+(?:_\d+)?)\.(?:out|err)(?:\.\w+)?$)");
    const auto name = file_name_in(path);
    Captures captures;
    if (name.starts_with("slurm-")) output.capture(name, captures);
    return std::string(captures["id"]);
}

Strings possible_jobs_of(std::string_view path) {
    static const Pattern id(R"((?:^|[-_.]|\.[oe])(?P<id>\d+(?:_\d+)?)(?P<rest>[-_.].*)?$)");
    Strings ids;
    std::string rest(file_name_in(path));
    for (Captures found; id.capture(rest, found); found = {}) {
        ids.emplace_back(found["id"]);
        // An array's task, or else two numbers.
        if (mentions(found["id"], "_")) append(ids, split(found["id"], "_"));
        rest = found["rest"];
    }
    return ids;
}

void capture_listed_job(std::string_view line, std::string_view above, Captures& captures) {
    static const std::array shapes{
        Pattern(R"(\b(?:Job|Step)(?:I[dD]|_id)=(?P<listed_job>\d+(?:_\d+)?)(?:\+\d+)?)"
                R"((?: ?\((?P<plain_job>\d+)\))?)"),
        // slurmstepd's tag, sacct's row, and slurmd's prose.
        Pattern(R"(\] \[(?P<listed_job>\d+)\.\w+\] )"),
        Pattern(R"((?:^|[\s|>]|(?:^|[^\d:])\d+:)(?P<listed_job>\d+(?:_\d+)?)(?:[.+][\w.+]*)?[ |])"
                R"(.*\b(?:COMPLETED|FAILED|TIMEOUT|CANCELLED|OUT_OF_ME|NODE_FAIL|PREEMPTED))"),
        Pattern(R"(\b[Jj]ob (?P<listed_job>\d+)\b)"),
    };
    if (mentions(line, "JobState=") && !mentions(line, "JobId="))
        return capture_heading_of_scontrol(above, captures);
    for (const auto& shape : shapes) {
        if (shape.capture(line, captures)) return;
    }
}

}  // namespace fabscope::diag
