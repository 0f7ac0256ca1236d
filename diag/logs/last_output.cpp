#include "diag/logs/last_output.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "diag/logs/ending.hpp"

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

std::optional<OutputLine> as_output(std::string_view line, const Catalogue& catalogue) {
    const auto is_output = [&](const Rule& rule) {
        return rule.id == output_id && pattern_in(line, rule) != nullptr;
    };
    // The rule defined last is the most particular.
    const auto rule = std::find_if(catalogue.rules().rbegin(), catalogue.rules().rend(), is_output);
    if (rule == catalogue.rules().rend()) return std::nullopt;
    Captures captures;
    pattern_in(line, *rule)->capture(line, captures);
    for (const auto& detail : rule->details) detail.capture(line, captures);
    return OutputLine{&*rule, line, !captures[run_capture].empty()};
}

/// A script's preamble has figures too, but they are whole numbers, each in a line of its own kind.
bool is_more_than_a_preamble(const std::vector<OutputLine>& output) {
    constexpr std::size_t min_lines = 8;
    constexpr int min_results = 3;
    static const Pattern fraction(R"(\d\.\d)");
    std::map<std::string, int> kinds;
    for (const auto& line : output) {
        std::string words(fraction.found_in(line.text) ? "" : line.text);
        std::erase_if(words, [](char byte) { return byte >= '0' && byte <= '9'; });
        if (++kinds[words] == min_results) return output.size() >= min_lines;
    }
    return false;
}

}  // namespace

std::optional<LastOutput> find_last_output(std::string_view ending, const Catalogue& catalogue) {
    // Every file's ending passes through here, and bypasses the prefilter.
    constexpr std::size_t max_output_lines = 16;
    auto lines = lines_of_ending(ending);
    lines.erase(std::ranges::find_if(lines, is_sign_off), lines.end());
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

}  // namespace fabscope::diag
