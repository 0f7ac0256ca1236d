#include "diag/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "report/explanation_text.hpp"

namespace fabscope::cli {
namespace {

struct ExplainOptions {
    diag::ExplainRequest request;
    bool json = false;
    bool list = false;
    bool signatures = false;
};

void print_catalogue(const Strings& rule_files) {
    const auto entries = diag::list_catalogue(rule_files);
    for (const auto& [kind, heading] : {std::pair{"cause", "Causes"},
                                        {"consequence", "\nNever the cause"},
                                        {"harmless", "\nHarmless"}}) {
        fmt::print("{}\n", heading);
        for (const auto& entry : entries) {
            if (entry.kind == kind)
                fmt::print("{}", report::hanging(fmt::format("  {:<29} ", entry.id), entry.title));
        }
    }
}

ExitStatus run_explain(const ExplainOptions& options) {
    if (options.list || options.signatures) {
        if (options.json || !options.request.paths.empty())
            throw InputError("--list and --signatures take no logs and no --json");
        if (options.list) print_catalogue(options.request.rule_files);
        for (const auto& signature :
             options.signatures ? diag::list_signatures(options.request.rule_files) : Strings{}) {
            fmt::print("{}\n", printable(signature));
        }
        return ExitStatus::ok;
    }
    if (options.request.paths.empty())
        throw InputError("name a log, a folder or an archive, or - to paste one");
    const auto explanation = diag::explain_paths(options.request);
    fmt::print("{}", options.json ? explanation_document(explanation)
                                  : report::explanation_text(explanation, output_style()));
    if (explanation.root_cause) return ExitStatus::problem_found;
    // Logs that were not read cannot vouch for a job.
    return std::ranges::any_of(explanation.findings, is_unread) ? ExitStatus::bad_input
                                                                : ExitStatus::ok;
}

unsigned parse_thread_count(const std::string& value) {
    constexpr unsigned max_threads = 64;
    const auto count = to_number<unsigned>(value).value_or(0);
    if (count < 1 || count > max_threads)
        throw InputError(
            fmt::format("'{}' is not a number from 1 to {}", printable(value), max_threads));
    return count;
}

}  // namespace

Command explain_command() {
    const auto options = std::make_shared<ExplainOptions>();
    auto& request = options->request;
    return {
        .name = "explain",
        .summary = "Find the root cause of a failed job in its logs.",
        .notes = "It exits 1 if the job failed.",
        .examples = {"fabscope explain slurm-4631142.out", "fabscope explain cluster-logs.tar.gz",
                     "mpirun ./solver 2>&1 | fabscope explain -"},
        .options =
            {
                {"PATH", "PATH", "Logs, folders or archives; - for standard input",
                 [&request](const auto& path) { request.paths.push_back(path); }, true},
                {"--job", "ID", "The Slurm job to explain, where the logs cover several",
                 [&request](const auto& id) { request.job = id; }},
                {"--rules", "FILE", "Add a site's own rules, in TOML",
                 [&request](const auto& file) { request.rule_files.push_back(file); }, true},
                {"--threads", "N", "Files to read at once (default: the cores, up to 8)",
                 [&request](const auto& value) { request.threads = parse_thread_count(value); }},
                flag("--json", "Print one JSON document", options->json),
                flag("--list", "List the causes that the rules know", options->list),
                flag("--signatures", "List the texts that logs are searched for",
                     options->signatures),
            },
        .run = [options] { return run_explain(*options); },
    };
}

}  // namespace fabscope::cli
