#include "diag/logs/verdict/own_exit.hpp"

#include <algorithm>
#include <initializer_list>

#include "diag/logs/blame/printers.hpp"
#include "diag/logs/verdict/tolerance.hpp"

namespace fabscope::diag {
namespace {

bool says_only_that_a_rank_went(const Candidate& root) {
    if (root.id() == unknown_id) return root.own_tier() == Tier::stray;
    return root.own_tier() == Tier::outcome &&
           (root.id() == "rank-missing" || root.id() == "peer-died");
}

bool shows_another_end(const Sighting& exit, const Job& job) {
    for (const std::string_view id : {"rank-exited", "out-of-memory-kill"}) {
        const auto came_first = [&](const Sighting* end) { return is_above(*end, exit); };
        if (std::ranges::any_of(job.with_id(id), came_first)) return true;
    }
    return job.shows_any({"mpi-call-failed", "init-failed", "abort-signal", "connection-silent",
                          "being-ended", std::string(traceback_id)});
}

/// No list could hold every library's and tool's name, so it takes words for an input at fault.
bool rejects_an_input(const Sighting* error) {
    static const Pattern complaint(
        R"((?i)\b(?:pars(?:e|ing)|syntax|keyword|usage:|unbound variable|end of input)|)"
        R"(\binput\b|\(read\w+\)|not a valid|)"
        R"(\b(?:invalid|unknown|unrecogni[sz]ed|missing|bad) (?:\w+ )?)"
        R"((?:option|parameter|command|block|file|mesh|format|character|token|identifier)|)"
        R"((?:open|opening|read|reading|find) (?:\w+ ){0,2}file\b|\bfile \S+ does not exist|)"
        R"(must be|cannot be (?:negative|zero|empty)|(?:needs?|requires) (?:at least|exactly))");
    return complaint.found_in(error->text);
}

/// A program also passes on what its libraries, its peers and its host told it.
bool may_be_passed_on(const Sighting* error) {
    static const Pattern foreign(
        R"((?i)\bp?mpi|mpi\b|\bpmi|\b(?:orte|prte|opal|uc[cpstx]|ofi|fi|psm2?|ibv?|hip|npu|acl\w*)(?:\b|_)|)"
        R"(verbs|rdma|fabric|infiniband|[nhr]ccl|gloo|gasnet|armci|shmem|cuda|gpu|device|driver|)"
        R"(socket|connect|network|peer|\bhost|server|\bport\b|time[d -]*out|send|recv|receiv|)"
        R"(communicat|exchang|barrier|reduc|b(?:road)?cast|gather|scatter|\bsync|reach|)"
        R"(memory|alloc|signal|kill|licen[cs]e|permi|denied|i/o|input/output|stale|resource|)"
        R"(slurm|srun|prolog|container|mount|\.so\b|: line \d+: |segm|bus error|)"
        // Open MPI's boxes, and a reporter's prose.
        R"(errno|error: {2,}|(?-i:\bI ))");
    return error->pid != 0 || foreign.found_in(error->text);
}

/// The job's unknown errors, or failing those its last words.
Sightings errors_of(const Job& job, Fate fate) {
    auto errors = standing_errors(job, fate);
    std::erase_if(errors, [](const Sighting* line) { return line->rule->incidental; });
    if (!errors.empty()) return errors;
    // The launcher's own report reads like last words too.
    FirstLines reports;
    for (const auto* line : job.all()) {
        if (line->rule->tier <= Tier::consequence) reports.add(*line);
    }
    errors = unfinished_last_words(job);
    std::erase_if(errors, [&](const Sighting* line) { return reports.reach(*line); });
    return errors;
}

/// Whether the error came before the exit, and no work between them.
bool leads_to(const Sighting& error, const Sighting& exit, const Job& job) {
    constexpr std::uint64_t max_lines_between = 40;
    if (error.rule->tolerated || error.rule->at_start || has_result_below(error, job) ||
        has_result_elsewhere(error, job)) {
        return false;
    }
    if (*error.file == *exit.file)
        return error.line < exit.line && exit.line <= error.last_line + max_lines_between;
    return std::ranges::any_of(job.with_id("last-words"), [&](const Sighting* words) {
        return *words->file == *error.file && words->line <= error.last_line + max_lines_between;
    });
}

}  // namespace

std::optional<Candidate> exit_on_own_error(const Candidate& root, const Job& job, Fate fate,
                                           const Catalogue& catalogue) {
    auto exits = job.with_id("exited-by-itself");
    std::erase_if(exits, [&](const Sighting* exit) {
        return job.tasks_are_daemons() && !exit->captures[task_capture].empty();
    });
    if (exits.empty() || !says_only_that_a_rank_went(root) ||
        shows_another_end(*exits.front(), job))
        return std::nullopt;

    auto errors = errors_of(job, fate);
    if (errors.empty() || !rejects_an_input(errors.front()) ||
        std::ranges::any_of(errors, may_be_passed_on) ||
        !leads_to(*errors.front(), *exits.front(), job)) {
        return std::nullopt;
    }
    // A survivor may complain in its own words.
    if (root.id() == "peer-died" && !is_above(*errors.front(), *root.lines.front()))
        return std::nullopt;

    const Rule* wording = catalogue.find("application-abort", "own-error");
    if (wording == nullptr) return std::nullopt;
    Diagnosis diagnosis{.rule = wording, .sightings = errors, .inferred = true};
    diagnosis.proof = {errors.front(), exits.front()};
    find_printers(errors, diagnosis, job);
    return Candidate{.diagnoses = {std::move(diagnosis)},
                     .tier = Tier::outcome,
                     .explains = wording->explains,
                     .lines = errors,
                     .count = errors.size()};
}

}  // namespace fabscope::diag
