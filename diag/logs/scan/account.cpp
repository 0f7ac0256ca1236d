#include "diag/logs/scan/account.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "diag/logs/text/pattern.hpp"

namespace fabscope::diag {
namespace {

/// The job that `shape` finds. It captures `job`, and may capture `task`, `plain` and `step`.
std::optional<AccountLine> job_in(std::string_view text, const Pattern& shape) {
    Captures found;
    if (!shape.capture(text, found)) return std::nullopt;
    const auto task = found["task"];
    return AccountLine{
        .job = task.empty() ? std::string(found["job"]) : fmt::format("{}_{}", found["job"], task),
        .plain_job = std::string(found["plain"]),
        .is_of_a_step = !found["step"].empty()};
}

/// As slurmctld, mails and scontrol write it.
std::optional<AccountLine> job_by_its_key(std::string_view line) {
    static const Pattern key(R"(\b(?:Job|Step)(?:I[dD]|_id)=(?:(?P<plain>\d+) ArrayJobId=)?)"
                             R"((?P<job>\d+(?:_\d+)?)(?: ArrayTaskId=(?P<task>\d+) )?)");
    static const Pattern both(R"(=(?P<job>\d+_\d+) ?\((?P<plain>\d+)\))");
    auto job = job_in(line, key);
    const auto task = job && job->job != without_task(job->job) ? job_in(line, both) : std::nullopt;
    return task && task->job == job->job ? task : job;
}

/// A cell of sacct's column of ids. It cuts a step's long name with a plus.
std::optional<AccountLine> job_in_cell(std::string_view cell) {
    static const Pattern id(R"((?:^|[\s:>])(?P<job>\d+(?:_\d+)?)(?:_\[\S*|\+\d+)?)"
                            R"((?P<step>\.\S*|\+)?\s*$)");
    return job_in(cell, id);
}

std::optional<AccountLine> job_in_field(std::string_view row, std::size_t field) {
    for (; field > 0 && mentions(row, "|"); --field) row.remove_prefix(row.find('|') + 1);
    return mentions(row, "|") || field == 0 ? job_in_cell(row.substr(0, row.find('|')))
                                            : std::nullopt;
}

/// Cells may be empty, and older headings stand to the right of their ids.
std::optional<AccountLine> job_nearest_to(std::string_view row, std::size_t position) {
    constexpr std::size_t max_distance = 12;
    std::optional<AccountLine> nearest;
    std::size_t least = max_distance;
    for (auto start = row.find_first_not_of(' '); start < position + max_distance;) {
        const auto end = std::min(row.find(' ', start), row.size());
        const auto distance =
            start > position ? start - position : position - std::min(position, end);
        if (auto job =
                distance < least ? job_in_cell(row.substr(start, end - start)) : std::nullopt) {
            nearest = std::move(job);
            least = distance;
        }
        start = row.find_first_not_of(' ', end);
    }
    return nearest;
}

}  // namespace

void AccountReader::begin_file(std::string_view path, FileKind kind) {
    is_system_log_ = kind == FileKind::system_log;
    is_daemon_log_ = is_daemon_log(path);
    seen_.clear();
    has_further_jobs_ = false;
    table_.reset();
    record_.reset();
}

void AccountReader::read_heading(std::string_view line, std::uint64_t number) {
    static const Pattern label(R"((?i)job(?:[ _]?id\W*[:=])? *(?P<job>\d+(?:_\d+)?))");
    // seff gives a task's plain id, and then this.
    const bool is_of_array = mentions(line, "Array Job ID") && record_;
    auto subject = job_by_its_key(line);
    if (!subject) subject = job_in(line, label);
    if (subject) {
        if (is_of_array) subject->plain_job = record_->subject.job;
        record_ = JobRecord{*subject, number};
        return;
    }
    const auto before = line.substr(0, lower_case(line).find("jobid"));
    const bool has_bars = mentions(line, "|");
    const auto fields = static_cast<std::size_t>(std::ranges::count(before, '|'));
    table_ = Table{has_bars ? fields : before.size(), has_bars, number};
}

std::optional<AccountLine> AccountReader::read(std::string_view line, std::uint64_t number) {
    static const Pattern step_daemons_end(R"(\*\*\* (?:JOB|STEP) (?P<job>\d+))");
    if (auto job = read_daemons(line)) return job;
    auto job = job_by_its_key(line);
    if (!job && is_system_log_) job = job_in(line, step_daemons_end);
    if (!job) job = read_field(line, number);
    if (!job) job = read_row(line, number);
    return within_limit(std::move(job));
}

std::optional<AccountLine> AccountReader::read_daemons(std::string_view line) {
    static const Pattern step_tag(R"(\dT[\d:.+-]+\] \[(?P<job>\d+)\.\w+\] )");
    static const Pattern prose(R"(\b[Jj]ob (?P<job>\d+)\b)");
    if (!is_daemon_log_ && !line.starts_with("[20")) return std::nullopt;
    auto job = job_in(line, step_tag);
    if (job) return within_limit(std::move(job));
    // Newer versions of slurmstepd write to the job's own output with the same prefix.
    if (!is_daemon_log_) return std::nullopt;
    job = job_by_its_key(line);
    if (!job) job = job_in(line, prose);
    return job ? within_limit(std::move(job)) : AccountLine{.job = std::string(no_job)};
}

std::optional<AccountLine> AccountReader::read_row(std::string_view line, std::uint64_t number) {
    // Only rows with a state that some rule knows are read, so there may be gaps.
    constexpr std::uint64_t max_gap_lines = 32;
    if (table_ && number <= table_->last_line + max_gap_lines) {
        auto job = table_->has_bars ? job_in_field(line, table_->position)
                                    : job_nearest_to(line, table_->position);
        if (job) table_->last_line = std::max(table_->last_line, number);
        if (job) return job;
    }
    // With no heading, it takes the id first and an exit code after the state.
    static const auto bare_row = Pattern::of_printed_line(
        R"(^(?:[>\s]*|\s*\S*: *)(?P<job>\d+(?:_\d+)?)(?:\+\d+)?(?P<step>\.\S*|\+)?[ |](?:.*[ |])?)"
        R"([A-Z_]{6,}(?:\+| by \d+)?[ |]+\d{1,3}:(?:0|[1-9]\d{0,2})(?:[ |]|$))");
    return job_in(line, bare_row);
}

std::optional<AccountLine> AccountReader::read_field(std::string_view line,
                                                     std::uint64_t number) const {
    static const Pattern field(R"((?:^|[:>\]|*#]|\dZ)\s*(?:(?:Job )?State|Exit Status) *:)");
    static const Pattern own_words(
        R"(\bJobState=|\bExit_status ?=|\bExit Status: *(?:-2[6-9]|271)\b|)"
        R"(\bState *: *(?:[A-Z_]+ \(exit code \d|CANCELLED by \d|NODE_FAIL|OUT_OF_MEMORY))");
    constexpr std::uint64_t max_epilogue_lines = 24;
    // qstat lists a job's whole environment.
    constexpr std::uint64_t max_record_lines = 400;
    const auto is_within = [&](auto lines) { return record_ && number <= record_->line + lines; };
    if (own_words.found_in(line))
        return is_within(max_record_lines) ? record_->subject : AccountLine{};
    if (is_within(max_epilogue_lines) && field.found_in(line)) return record_->subject;
    return std::nullopt;
}

bool AccountReader::is_told_apart(std::string_view job, std::string_view plain_job) const {
    return seen_.contains(job) || wanted_.contains(job) || wanted_.contains(without_task(job)) ||
           wanted_.contains(plain_job);
}

std::optional<AccountLine> AccountReader::within_limit(std::optional<AccountLine> line) {
    if (!line || line->job.empty()) return line;
    if (seen_.size() < max_listed_jobs) seen_.insert(line->job);
    if (is_told_apart(line->job, line->plain_job)) return line;
    has_further_jobs_ = true;
    return AccountLine{.job = std::string(further_job), .is_of_a_step = line->is_of_a_step};
}

bool AccountReader::can_skip(std::string_view line) const {
    constexpr std::string_view key = "JobId=";
    if (!is_daemon_log_ || !has_further_jobs_ || !mentions(line, key)) return false;
    const auto id_at_start = [](std::string_view text) {
        return text.substr(0, text.find_first_not_of("0123456789_"));
    };
    line.remove_prefix(line.find(key) + key.size());
    const auto job = id_at_start(line);
    line.remove_prefix(job.size());
    return !is_told_apart(job, line.starts_with('(') ? id_at_start(line.substr(1)) : "");
}

}  // namespace fabscope::diag
