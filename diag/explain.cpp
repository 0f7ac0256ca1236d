#include "diag/explain.hpp"

#include <fmt/format.h>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "diag/logs/reading.hpp"
#include "diag/logs/site_rules.hpp"
#include "diag/logs/text/cleaning.hpp"
#include "diag/logs/text/job_ids.hpp"
#include "diag/logs/verdict/verdict.hpp"

namespace fabscope::diag {
namespace {

Finding finding_about_input(InputNotice::Kind kind, const Reading& reading) {
    const auto files = counted(reading.notice_counts.at(kind), "file");
    Finding finding{.severity = Severity::warning};
    switch (kind) {
        case InputNotice::Kind::unreadable:
            finding.id = unreadable_input_id;
            finding.summary = files + " could not be read to the end. All the rest was.";
            finding.fix = "Collect what is named here again: the cause may be in it.";
            break;
        case InputNotice::Kind::long_line:
            finding.id = "long-line";
            finding.summary = files + " had a line too long to read whole. It was read in pieces.";
            break;
        case InputNotice::Kind::binary:
            finding.id = "binary-input";
            finding.severity = Severity::note;
            finding.summary = fmt::format("Skipped {} of programs, core dumps or data.", files);
            break;
    }
    for (const auto& notice : reading.notices.at(kind))
        finding.evidence.push_back({readable(notice.reason), readable(notice.file)});
    return finding;
}

std::vector<Evidence> borders_of(const Reruns& reruns) {
    std::vector<Evidence> borders;
    for (const auto& entry : reruns) borders.push_back(entry.second.border);
    return borders;
}

/// A scheduler marks the end of a run in only one of a job's files.
bool has_uncut_files(const Reading& reading) {
    return !reading.last_runs.empty() && reading.has_uncut_log;
}

Finding finding_about_earlier_runs(const Reading& reading) {
    const auto& [file, run] = *reading.last_runs.begin();
    return {
        .id = "earlier-runs",
        .severity = Severity::warning,
        .summary = fmt::format(
            "{} holds several runs. Only the last counts, from line {} on.{}", readable(file),
            run.line,
            has_uncut_files(reading) ? " Other files may still hold earlier runs' errors." : ""),
        .fix = "To explain the run before it, give only the lines above that one.",
        .evidence = borders_of(reading.last_runs)};
}

Finding finding_about_possible_runs(const Reading& reading) {
    const auto& [file, run] = *reading.possible_runs.begin();
    return {.id = "several-runs",
            .severity = Severity::warning,
            .summary = fmt::format(
                "Another run may begin at line {} of {}. It was read as part of the one above.",
                run.line, readable(file)),
            .fix = "If the job did run again, give only the lines of the run that you mean.",
            .evidence = borders_of(reading.possible_runs)};
}

Explanation conclude(const Reading& reading, const Catalogue& catalogue, Failure failure) {
    const Circumstances known{
        .all_read = !reading.notices.contains(InputNotice::Kind::unreadable),
        .has_failed = failure == Failure::seen,
        .may_have_run_again = !reading.possible_runs.empty() || has_uncut_files(reading),
        .filter = JobFilter(reading.tally, reading.clues),
        .side_files = reading.side_files};
    auto explanation = judge(reading.tally, catalogue, known);
    if (auto warning = known.filter.warning(reading.tally))
        explanation.findings.push_back(std::move(*warning));
    if (!reading.last_runs.empty())
        explanation.findings.push_back(finding_about_earlier_runs(reading));
    if (!reading.possible_runs.empty())
        explanation.findings.push_back(finding_about_possible_runs(reading));
    append(explanation.findings, known.side_files.remarks(reading.tally, known.filter));
    for (const auto& entry : reading.notices)
        explanation.findings.push_back(finding_about_input(entry.first, reading));
    if (reading.tally.overflowed()) {
        explanation.findings.push_back({
            .id = "too-many-messages",
            .severity = Severity::warning,
            .summary = fmt::format("The distinct messages passed the limit of {} MiB, so some "
                                   "hosts and ranks are left out.",
                                   Tally::default_budget_bytes >> 20),
            .fix = "Give the logs of one job, or of fewer hosts.",
        });
    }
    return explanation;
}

void refuse_if_nothing_was_read(const Reading& reading, const Strings& paths) {
    if (reading.files > 0 || !reading.clues.skipped.empty()) return;
    Strings reasons;
    for (const auto& entry : reading.notices) {
        for (const auto& notice : entry.second)
            reasons.push_back(fmt::format("cannot read {}: {}", notice.file, notice.reason));
    }
    throw InputError(readable(reasons.empty() ? "there are no files in " + in_words(paths)
                                              : join(reasons, "; ")));
}

}  // namespace

Explanation explain_texts(const std::vector<LogText>& logs, Failure failure) {
    const auto& catalogue = Catalogue::built_in();
    Reading reading;
    std::mutex guard;
    LogReader reader(catalogue, catalogue.prefilter().fastest_search(), reading, guard);
    for (const auto& log : logs) reader.read(stream_of_text(log.text), log.name, log.name);
    return conclude(reading, catalogue, failure);
}

Explanation explain_paths(const ExplainRequest& request) {
    if (!request.job.empty() && !is_job_id(request.job)) {
        throw InputError(
            fmt::format("'{}' is not a job's id, such as 4711 or 4711_3", printable(request.job)));
    }
    const auto catalogue = catalogue_with(request.rule_files);
    const auto reading = read_paths(request.paths, catalogue, request.threads, request.job);
    refuse_if_nothing_was_read(reading, request.paths);
    auto explanation = conclude(reading, catalogue, Failure::in_question);
    if (reading.bytes == 0) {
        explanation.findings.push_back({
            .id = empty_input_id,
            .severity = Severity::warning,
            .summary = "The logs are empty, so they say nothing about the job either way.",
            .fix = "Most errors go to standard error: keep it with 2>&1. A job that hangs often "
                   "prints nothing; run it under `fabscope watch`.",
        });
    }
    return explanation;
}

std::vector<CatalogueEntry> list_catalogue(const Strings& rule_files) {
    const auto catalogue = catalogue_with(rule_files);
    std::vector<CatalogueEntry> entries;
    for (const auto& rule : catalogue.rules()) {
        if (rule.tier == Tier::fact || catalogue.find(rule.id) != &rule) continue;
        const std::string kind(rule.tier <= Tier::warning ? "cause" : name_of(rule.tier));
        entries.push_back({rule.id, kind, rule.title.empty() ? rule.summary : rule.title});
    }
    return entries;
}

Strings list_signatures(const Strings& rule_files) {
    const auto catalogue = catalogue_with(rule_files);
    Strings signatures;
    for (const auto& rule : catalogue.rules()) {
        if (!is_searched_for(rule)) continue;
        for (const auto& pattern : rule.match) {
            for (const auto& literal : required_literals(pattern.expression()))
                add_once(signatures, literal);
        }
    }
    return signatures;
}

}  // namespace fabscope::diag
