#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "diag/logs/catalogue/catalogue.hpp"

namespace fabscope::diag {

/// The `lines` of an ending that the functions below search: those above a mail's signature.
std::vector<std::string_view> lines_above_signature(std::string_view ending);

/// The lines up to each place where a pasted log may end: above the shell's prompt, and above the
/// last mark that closes a block of Markdown. None is empty.
std::vector<std::span<const std::string_view>> possible_ends_of(
    std::span<const std::string_view> lines);

/// What the end of a log holds of the job's own output.
struct LastOutput {
    const Rule* rule;
    /// An error that lies further than this from the end has output after it.
    std::uint64_t lines_from_end;
    /// Whether it is a program's, and more than a script prints before it starts one.
    bool shows_a_run;
};

std::optional<LastOutput> find_last_output(std::span<const std::string_view> lines,
                                           std::string_view ending, const Catalogue& catalogue);

struct LastResult {
    const Rule* rule;
    std::string_view text;
    std::uint64_t lines_from_end;
    /// The same for the command that began its run, where a paste shows one.
    std::optional<std::uint64_t> command_from_end;

    /// Whether it lies below a line that is this far from the end, and is of the same run.
    bool follows(std::uint64_t from_end) const {
        return lines_from_end < from_end && command_from_end.value_or(from_end) >= from_end;
    }
};

/// The first `at_end` rule of that id that matches the line, or null.
const Rule* rule_for(std::string_view line, std::string_view id, const Catalogue& catalogue);

/// The last line of the `result` fact.
std::optional<LastResult> find_last_result(std::span<const std::string_view> lines,
                                           std::string_view ending, const Catalogue& catalogue);

/// The same for the `series` fact.
std::optional<LastResult> find_last_series(std::span<const std::string_view> lines,
                                           std::string_view ending, const Catalogue& catalogue);

struct ClosingWords {
    const Rule* rule;
    std::string_view text;
    Captures captures;
    std::uint64_t lines_from_end;
    /// The same for the last line of work above them.
    std::uint64_t work_from_end;
};

/// A line of the `closing-words` fact near the end, if a computed figure stands above it and no
/// other line of its kind.
std::optional<ClosingWords> find_closing_words(std::span<const std::string_view> lines,
                                               std::string_view ending, const Catalogue& catalogue);

}  // namespace fabscope::diag
