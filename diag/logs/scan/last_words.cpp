#include "diag/logs/scan/last_words.hpp"

#include <algorithm>
#include <span>

#include "diag/logs/text/cleaning.hpp"
#include "diag/logs/text/lines.hpp"

namespace fabscope::diag {
namespace {

using Lines = std::span<const std::string_view>;

/// The index of the first line that the job printed after it had stopped making progress.
std::size_t start_of_last_words(Lines lines) {
    constexpr std::size_t max_last_lines = 24;
    // Other ranks may print a result or two after the one that failed.
    constexpr int lines_that_show_progress = 3;
    static const Pattern result(R"([\s=]-?\d+\.\d+(?:[eE][-+]?\d+)?(?:[\s,]|$))");
    // A reporter lists versions so.
    static const Pattern bullet(R"(^[>\s]*[-*] +[A-Za-z][\w -]*:? v?\d+\.\d+\s*$)");
    const auto is_result = [](auto line) {
        return result.found_in(line) && !bullet.found_in(line);
    };
    auto start = lines.size();
    for (int results = 0; start > 0 && lines.size() - start < max_last_lines; --start) {
        if (is_result(lines[start - 1]) && ++results == lines_that_show_progress) break;
    }
    return start;
}

/// Whether a line of prose was wrapped in the middle of a sentence.
bool runs_on(std::string_view line) {
    static const Pattern wrapped(R"(^.{50,}[a-z,]\s*$)");
    return wrapped.found_in(line);
}

/// Open MPI's box of dashes around a line, or else the line alone.
Lines message_around(Lines lines, std::size_t index) {
    const auto is_border = [](std::string_view line) {
        return mentions(line, "--------------------");
    };
    auto first = index;
    while (first > 0 && !is_border(lines[first - 1])) --first;
    auto end = index + 1;
    while (end < lines.size() && !is_border(lines[end])) ++end;
    // Between two boxes there are borders on both sides as well.
    const bool is_opened = std::ranges::count_if(lines.subspan(end), is_border) % 2 == 1;
    if (is_opened) return lines.subspan(first, end - first);
    // A log that is cut inside a box lacks the second border.
    if (first > 0 && std::ranges::all_of(lines.subspan(first, index - first), runs_on))
        return lines.subspan(first, index + 1 - first);
    return lines.subspan(index, 1);
}

/// Whether a line is among Open MPI's boxes, or has the prefix of Open MPI, UCX, PSM or hwloc.
/// Unlike a failing program, these flush none of the job's output below their last words.
bool is_from_mpi(Lines lines, std::size_t index) {
    static const Pattern prefix(R"(\[[A-Za-z][\w.-]*:(?:\d{5,7}|\d+ *:\w+)\] |)"
                                R"(\w:(?:rank|pid)\d+\.\S+: |\bhwloc(?:/\w+)?: )");
    static const Pattern border(R"((?:^|[^-])-{74}\s*$)");
    const auto is_border = [](std::string_view line) { return border.found_in(line); };
    return prefix.found_in(lines[index]) || (std::ranges::any_of(lines.first(index), is_border) &&
                                             std::ranges::any_of(lines.subspan(index), is_border));
}

/// Tries only the patterns whose words the line holds, since every file's last lines come here.
bool any_signature_in(std::string_view line, const Catalogue& catalogue,
                      const LiteralSearch& search, const auto& holds) {
    std::vector<LiteralHit> hits;
    search(line, hits);
    return std::ranges::any_of(hits, [&](LiteralHit hit) {
        const auto [rule, pattern] = catalogue.signatures()[hit.literal];
        return holds(*rule, *pattern);
    });
}

/// Its own rule judges such a line. Unlike a warning, it says nothing of those around it.
bool is_judged_apart(std::string_view line, const Catalogue& catalogue,
                     const LiteralSearch& search) {
    return any_signature_in(line, catalogue, search, [&](const Rule& rule, const Pattern&) {
        return (rule.incidental || rule.tolerated) && pattern_in(line, rule) != nullptr;
    });
}

/// Some shells name no command when they report a helper that a script ended once its work was
/// done.
bool ends_a_helper(Lines lines, std::size_t index, const Catalogue& catalogue) {
    const auto is_termination = [](auto line) { return trim(line).ends_with("Terminated"); };
    if (!is_termination(lines[index])) return false;
    while (index > 0 && is_termination(lines[index])) --index;
    return std::ranges::any_of(catalogue.rules(), [&](const Rule& rule) {
        return rule.id == finish_id && pattern_in(lines[index], rule) != nullptr;
    });
}

bool is_only_a_warning(Lines message, const Catalogue& catalogue, const LiteralSearch& search) {
    if (mentions(lower_case(message.front()), "warning")) return true;
    return std::ranges::any_of(message, [&](std::string_view line) {
        const auto warns = [&](const Rule& rule, const Pattern& pattern) {
            return (rule.tier == Tier::harmless || rule.tier == Tier::warning ||
                    rule.dispensable) &&
                   pattern.found_in(line);
        };
        return any_signature_in(line, catalogue, search, warns);
    });
}

}  // namespace

std::optional<EndingLine> find_last_words(std::string_view ending, const Catalogue& catalogue,
                                          const LiteralSearch& search,
                                          const std::optional<LastResult>& result) {
    const auto lines = filled_lines_in(ending);
    const auto is_result = [&](auto line) {
        return rule_for(line, result_id, catalogue) != nullptr;
    };
    const auto precedes_first_result = [&](std::size_t index) {
        return result && result->follows(lines_after(lines[index], ending)) &&
               is_from_mpi(lines, index) &&
               std::ranges::none_of(Lines(lines).first(index), is_result);
    };
    for (auto index = start_of_last_words(lines); index < lines.size(); ++index) {
        const auto line = lines[index];
        for (const auto* rule : catalogue.end_rules()) {
            if (is_sign_of_work(rule->id)) continue;
            const auto* pattern = pattern_in(line, *rule);
            if (pattern == nullptr || is_judged_apart(line, catalogue, search) ||
                ends_a_helper(lines, index, catalogue) ||
                is_only_a_warning(message_around(lines, index), catalogue, search) ||
                precedes_first_result(index)) {
                continue;
            }
            return EndingLine{rule, pattern, line, lines_after(line, ending)};
        }
    }
    return std::nullopt;
}

}  // namespace fabscope::diag
