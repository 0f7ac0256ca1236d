#pragma once

// The rules as data. docs/explain.md describes their format.

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diag/logs/text/pattern.hpp"
#include "results/finding.hpp"

namespace fabscope::diag {

/// What a matching line is worth. Of two causes that do not explain each other, the earlier tier
/// wins.
enum class Tier {
    reason,       ///< States why, for the process that prints it: an errno, a limit, a device.
    symptom,      ///< Says that a peer or the path to it failed.
    timeout,      ///< Says only that the printer waited in vain.
    unexplained,  ///< A communication library's error that no rule knows.
    outcome,      ///< Says how the job ended.
    guess,        ///< Fits the cause, but also the clean-up after any other.
    stray,        ///< Any other line that reads like an error.
    warning,      ///< A cause only if something that it explains is in the logs too.
    consequence,  ///< Proves that the job failed, and is never the cause.
    harmless,
    fact,  ///< Read by analysers and by other rules' conditions, and never reported.
};
constexpr auto names_of(Tier) {
    return std::array{"reason", "symptom", "timeout",     "unexplained", "outcome", "guess",
                      "stray",  "warning", "consequence", "harmless",    "fact"};
}

/// How the hosts at fault are chosen.
enum class Blame { printer, peer, nobody, roll_call, device_context, wait_chain, parameters, tls };
constexpr auto names_of(Blame) {
    return std::array{"printer",        "peer",       "nobody",     "roll-call",
                      "device-context", "wait-chain", "parameters", "tls"};
}

/// One table of a rule file. Several may share an id; a later one inherits from the first all but
/// its patterns, conditions and examples.
struct Rule {
    std::string id;
    std::optional<std::string> variant;
    Tier tier = Tier::reason;
    Confidence confidence = Confidence::confirmed;
    Blame blame = Blame::printer;
    /// A job can print this and still finish well.
    bool survivable = false;
    /// Survivable, and printed beside the program's work, as by a daemon or at exit: the work or
    /// the finish that clears it may come before it.
    bool incidental = false;
    /// Printed as the job sets up, so that a little work after it shows that it was survived. A
    /// program's own last error can also stand above its work, which it buffered until it exited.
    bool at_start = false;
    /// Survivable, and its printer goes on by design, as a job script does: any output of the job
    /// after it shows that it was survived.
    bool tolerated = false;
    /// Tolerated, but it may also tell that the job's work came to nothing, as a missing result
    /// does. Output in another file may have come before it, and does not count.
    bool in_order = false;
    /// Survivable, and tells of a part that a library can do without, or may hang for lack of. Only
    /// a result of the program shows which.
    bool dispensable = false;
    /// Says that the scheduler or a person ended the job, or as a consequence, is printed then too.
    /// Such an end flushes no buffer, so the work between an error and this line did follow the
    /// error.
    bool from_outside = false;
    /// Holds only for a line of a scheduler's account, and for a step's only as a `reason`.
    bool listed = false;
    /// Only `at_end` facts read its lines too. A tracer's name errors that their program handles.
    bool hides = false;
    /// For a fact of which it matters only that it was seen.
    bool once = false;
    /// For a fact that is looked for only at the end of a log; see last_words.hpp.
    bool at_end = false;
    /// For a cause that holds only as a log's very last line, since its printer waits and tries
    /// again.
    bool last_line = false;
    Strings explains;
    std::string title;
    std::string summary;
    std::string fix;
    std::string check;

    std::vector<Pattern> match;
    std::vector<Pattern> unless;
    /// Each of those two as one pattern, for a built-in rule that every file's last lines meet.
    struct Unions {
        Pattern match;
        Pattern unless;
    };
    std::optional<Unions> unions;
    /// These only add captures: from the same line, and from the nearest lines around it.
    std::vector<Pattern> details;
    std::vector<Pattern> before;
    std::vector<Pattern> after;
    /// Ids of which one must be, and none may be, anywhere in the logs.
    Strings needs;
    Strings unless_seen;
    /// Ids of which none may be above the line in its file.
    Strings unless_after;
    /// Two captures' names, or none. Holds only if the first is the greater number.
    Strings greater;
    /// Holds only if its id is seen more than once in its tier.
    bool repeated = false;
    Strings examples;
    /// For a clue: the cause that its lines suggest, with no patterns. See verdict/clue.hpp.
    std::shared_ptr<const Rule> suggests;
    /// For advice: the causes whose `fix` and `check` it replaces, if it matches their first line.
    Strings advises;
    /// For a translation: what replaces a match of its one pattern. See scan/translation.hpp.
    std::string rewrite;

    bool is_a_sites = false;
    /// "FILE:LINE", for messages.
    std::string source;
};

inline constexpr std::string_view unknown_id = "unknown";
/// The fact under which all clues are kept, so that no condition takes one for its cause.
inline constexpr std::string_view clue_id = "[[clue]]";
inline constexpr std::string_view advice_id = "[[advice]]";
inline constexpr std::string_view translation_id = "[[translation]]";
/// Captured from a line that ties ranks of the job's world to its host and process.
inline constexpr std::string_view placed_capture = "placed";
/// Captured from srun's reports and tags. A task is a rank unless it is another launcher's.
inline constexpr std::string_view task_capture = "slurm_task";
/// The `at_end` fact that is looked for in all that follows a log's last error; see progress.hpp.
inline constexpr std::string_view progress_id = "progress";
/// Captured by that fact: what advances from step to step, or else a measured rate or duration.
inline constexpr std::string_view mark_capture = "mark";
inline constexpr std::string_view rate_capture = "rate";
/// Set on that fact if it says only that the log's first work came after all its errors.
inline constexpr std::string_view start_up_capture = "began_after_errors";
/// Set on it if the work was counted in steps, and not only timed.
inline constexpr std::string_view steps_capture = "in_steps";
/// Set on it if its line is the last error above the log's first work; see first_work.hpp.
inline constexpr std::string_view first_work_capture = "first_work";
/// Set on it as well if a failing program could have flushed all that work from its buffer.
inline constexpr std::string_view buffered_capture = "fits_a_buffer";
/// Set on it as well if that work shows only that the program had begun.
inline constexpr std::string_view few_steps_capture = "few_steps";
/// The fact for a program's closing line.
inline constexpr std::string_view finish_id = "job-finished";
/// Captured by that fact from words that are printed whatever became of the work.
inline constexpr std::string_view echoed_capture = "echoed";
/// Captured by it and by the next from words that may close only a part of the work.
inline constexpr std::string_view partial_capture = "partial";
/// The `at_end` fact for words that close a run only if its log ends on them. Its sighting spans
/// the lines from the last work to those words.
inline constexpr std::string_view closing_id = "closing-words";
/// The fact for a scheduler's word that the job's script exited with 0.
inline constexpr std::string_view exit_zero_id = "exit-zero";
/// The fact for a scheduler's line that may part two runs of a job in one file.
inline constexpr std::string_view run_border_id = "run-border";
/// The fact for the heading of a Python traceback.
inline constexpr std::string_view traceback_id = "python-traceback";
/// An exception ended a program, so a finish is another run's or a script's echo. A job also lists
/// under this id the tracebacks that begin at a Python script's top.
inline constexpr std::string_view uncaught_id = "exception-uncaught";
/// The `at_end` fact that tells a job's own output from the rest of what its log ends with.
inline constexpr std::string_view output_id = "output";
/// Captured by that fact from what only a program prints, and never a job script.
inline constexpr std::string_view run_capture = "run";
/// The `at_end` fact for what a program prints only once it is past its set-up. Its sighting spans
/// the lines from the start of that run, as far as a log shows one, to the last result.
inline constexpr std::string_view result_id = "result";
/// The `at_end` fact for a line that is a result only among others like it, and in the error's
/// file.
inline constexpr std::string_view series_id = "series";

/// Whether the `at_end` fact shows a job at work, and is not among its last words.
inline bool is_sign_of_work(std::string_view id) {
    return id == progress_id || id == output_id || id == result_id || id == series_id ||
           id == closing_id;
}

/// Whether only the lines that a log ends with meet it, so that the prefilter does not.
inline bool reads_only_the_end(const Rule& rule) { return rule.at_end || rule.last_line; }

/// Whether every line of a log may meet it.
inline bool is_searched_for(const Rule& rule) {
    return !reads_only_the_end(rule) && rule.id != advice_id;
}

/// Whether its lines are errors, and more than warnings.
inline bool tells_of_failure(const Rule& rule) {
    return rule.tier < Tier::warning || rule.tier == Tier::consequence;
}

/// Whether what a line gave meets the rule's `greater`.
bool fits_its_numbers(const Rule& rule, const Captures& captures);

/// The first of the rule's patterns that the line holds. Null if none, or if an `unless` is there
/// too.
const Pattern* pattern_in(std::string_view line, const Rule& rule);

/// What `pattern`, which is one of the rule's, and the rule's `details` capture from the line.
Captures captures_in(std::string_view line, const Pattern& pattern, const Rule& rule);

/// Appends the rules of one TOML file. Throws InputError with the file and line of a mistake.
void parse_rules(std::string_view name, std::string_view toml, std::vector<Rule>& rules);

/// The rules in diag/rules/. Their `^` also matches behind a line's prefixes; a site's does not,
/// since its patterns may capture those.
std::vector<Rule> built_in_rules();

}  // namespace fabscope::diag
