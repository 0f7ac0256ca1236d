#include "diag/logs/scan/last_output.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/collections.hpp"
#include "diag/logs/text/lines.hpp"

namespace fabscope::diag {
namespace {

struct OutputLine {
    const Rule* rule;
    std::string_view text;
    /// No script prints such a line, so one is enough.
    bool is_a_programs;
};

/// What follows it in a mail is a signature, whose room and phone numbers are no results.
bool is_sign_off(std::string_view line) {
    static const Pattern farewell(
        R"((?i)(?:^|>|\d[:-])\s*(?:--|(?:\w+ ){0,2}(?:regards|wishes)|(?:all the )?best|cheers|)"
        R"((?:many )?thank(?:s| you)(?: \w+){0,3}|(?:yours )?sincerely|sent from my .*)[,.!]?\s*$)");
    return farewell.found_in(line);
}

bool is_bare_prompt(std::string_view line) {
    static const Pattern prompt(
        R"(^(?:\^C|(?:\^C)?(?:\(\S+\) )?(?:\[?\w+@[^$#]*|\S*sh-[\d.]+)?[$#])\s*$)");
    return prompt.found_in(line);
}

std::span<const std::string_view> above_prompt(std::span<const std::string_view> lines) {
    while (!lines.empty() && is_bare_prompt(lines.back())) lines = lines.first(lines.size() - 1);
    return lines;
}

/// As a log's first line, a command that shows the file or a script's trace begins its only run.
bool is_first_command(std::string_view line) {
    static const Pattern command(R"([$#%] +(?:cat|tail|less|more) |^\++ )");
    return command.found_in(line);
}

/// Reporters show a run that works below the one that hangs.
bool begins_a_run(std::string_view line) {
    static const Pattern command(
        R"(\^C|(?:^|[\s\]):~])[$%] +[\w./]|\b(?:mpirun|mpiexec|srun) +[-./]|\bib_\w+_(?:bw|lat)\b|)"
        R"((?i:\b(?:expect|works|should (?:be|print|see))))");
    // Lmod's error suggests a command.
    return command.found_in(line) && !mentions(line, "$ module --ignore");
}

std::optional<OutputLine> as_output(std::string_view line, const Catalogue& catalogue) {
    // The rule defined last is the most particular.
    const auto& rules = catalogue.end_rules();
    for (auto count = rules.size(); count > 0; --count) {
        const Rule* rule = rules[count - 1];
        const auto* pattern = rule->id == output_id ? pattern_in(line, *rule) : nullptr;
        if (pattern == nullptr) continue;
        const auto captures = captures_in(line, *pattern, *rule);
        return OutputLine{rule, line, !captures[run_capture].empty()};
    }
    return std::nullopt;
}

LastResult result_that_ends(std::span<const std::string_view> lines, const Rule* rule,
                            std::string_view ending) {
    LastResult result{.rule = rule,
                      .text = trim(lines.back()),
                      .lines_from_end = lines_after(lines.back(), ending)};
    const auto command = std::find_if(lines.rbegin(), lines.rend(), begins_a_run);
    if (command != lines.rend()) result.command_from_end = lines_after(*command, ending);
    return result;
}

/// A result, or other output with a fraction that is no duration.
bool is_work(std::string_view line, const Catalogue& catalogue) {
    static const Pattern fraction(R"(\d\.\d\d)");
    static const Pattern duration(R"((?i)time|elapsed|took|duration|sec|\d ?m?s\b)");
    return rule_for(line, result_id, catalogue) != nullptr ||
           (fraction.found_in(line) && !duration.found_in(line) && as_output(line, catalogue));
}

/// A script's preamble has figures too, but they are whole numbers, each in a line of its own kind.
bool is_more_than_a_preamble(const std::vector<OutputLine>& output) {
    constexpr std::size_t min_lines = 8;
    constexpr int min_results = 3;
    static const Pattern fraction(R"(\d\.\d)");
    std::map<std::string, int> kinds;
    for (const auto& line : output) {
        const auto words = without_digits(fraction.found_in(line.text) ? "" : line.text);
        if (++kinds[words] == min_results) return output.size() >= min_lines;
    }
    return false;
}

struct ClosingLine {
    std::string_view text;
    const Rule* rule;
    Captures captures;
};

/// The last that surely closes the whole run, since a script's echo may follow it. Else the last.
std::optional<ClosingLine> closing_line_in(std::span<const std::string_view> lines,
                                           const Catalogue& catalogue) {
    std::optional<ClosingLine> last;
    for (auto count = lines.size(); count > 0; --count) {
        const auto line = lines[count - 1];
        const auto* rule = rule_for(line, closing_id, catalogue);
        if (rule == nullptr) continue;
        ClosingLine closing{.text = line, .rule = rule};
        pattern_in(line, *rule)->capture(line, closing.captures);
        if (closing.captures[partial_capture].empty() && closing.captures[echoed_capture].empty())
            return closing;
        if (!last) last = std::move(closing);
    }
    return last;
}

}  // namespace

std::vector<std::string_view> lines_above_signature(std::string_view ending) {
    auto lines = filled_lines_in(ending);
    lines.erase(std::ranges::find_if(lines, is_sign_off), lines.end());
    return lines;
}

std::vector<std::span<const std::string_view>> possible_ends_of(
    std::span<const std::string_view> lines) {
    std::vector ends{above_prompt(lines)};
    const auto fence = std::find_if(lines.rbegin(), lines.rend(),
                                    [](auto line) { return line.starts_with("```"); });
    if (fence != lines.rend() && trim(*fence) == "```")
        ends.push_back(above_prompt({lines.begin(), std::prev(fence.base())}));
    std::erase_if(ends, [](auto end) { return end.empty(); });
    return ends;
}

std::optional<LastOutput> find_last_output(std::span<const std::string_view> lines,
                                           std::string_view ending, const Catalogue& catalogue) {
    // Every file's ending passes through here, and bypasses the prefilter.
    constexpr std::size_t max_output_lines = 16;
    std::vector<OutputLine> output;
    for (auto line = lines.rbegin(); line != lines.rend() && output.size() < max_output_lines;
         ++line) {
        if (const auto found = as_output(*line, catalogue)) output.push_back(*found);
    }
    if (output.empty()) return std::nullopt;
    // The very last line may be the script's farewell, so an error must stand above another.
    const std::size_t last = output.front().is_a_programs ? 0 : 1;
    if (last == output.size()) return std::nullopt;
    return LastOutput{.rule = output[last].rule,
                      .lines_from_end = lines_after(output[last].text, ending),
                      .shows_a_run = std::ranges::any_of(output, &OutputLine::is_a_programs) ||
                                     is_more_than_a_preamble(output)};
}

const Rule* rule_for(std::string_view line, std::string_view id, const Catalogue& catalogue) {
    for (const auto* rule : catalogue.end_rules()) {
        if (rule->id == id && pattern_in(line, *rule) != nullptr) return rule;
    }
    return nullptr;
}

std::optional<LastResult> find_last_result(std::span<const std::string_view> lines,
                                           std::string_view ending, const Catalogue& catalogue) {
    for (auto count = lines.size(); count > 0; --count) {
        if (const auto* rule = rule_for(lines[count - 1], result_id, catalogue))
            return result_that_ends(lines.first(count), rule, ending);
    }
    return std::nullopt;
}

std::optional<LastResult> find_last_series(std::span<const std::string_view> lines,
                                           std::string_view ending, const Catalogue& catalogue) {
    constexpr std::size_t min_lines = 5;
    constexpr std::size_t max_lines_from_end = 32;
    std::map<std::string, std::set<std::string_view>> kinds;
    // Met from below, so the line that completes a series is above its other four.
    for (auto count = lines.size(); count > 0 && lines.size() - count < max_lines_from_end;
         --count) {
        const auto line = lines[count - 1];
        auto& alike = kinds[without_digits(line)];
        if (!alike.insert(line).second || alike.size() != min_lines) continue;
        if (const auto* rule = rule_for(line, series_id, catalogue))
            return result_that_ends(lines.first(count), rule, ending);
    }
    return std::nullopt;
}

std::optional<ClosingWords> find_closing_words(std::span<const std::string_view> lines,
                                               std::string_view ending,
                                               const Catalogue& catalogue) {
    constexpr std::size_t max_lines_from_end = 9;
    if (!lines.empty() && is_first_command(lines.front())) lines = lines.subspan(1);
    const auto line =
        closing_line_in(lines.last(std::min(lines.size(), max_lines_from_end)), catalogue);
    if (!line || std::ranges::any_of(lines, begins_a_run)) return std::nullopt;

    // Each rank may print the very same line.
    const std::span above(lines.begin(), std::ranges::find(lines, line->text));
    const auto is_alike = [kind = without_digits(line->text)](std::string_view other) {
        return without_digits(other) == kind;
    };
    const auto work = std::find_if(above.rbegin(), above.rend(), [&](std::string_view other) {
        return is_work(other, catalogue);
    });
    if (work == above.rend() || std::ranges::any_of(above, is_alike)) return std::nullopt;
    return ClosingWords{.rule = line->rule,
                        .text = trim(line->text),
                        .captures = line->captures,
                        .lines_from_end = lines_after(line->text, ending),
                        .work_from_end = lines_after(*work, ending)};
}

}  // namespace fabscope::diag
