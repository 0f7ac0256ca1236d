#include "diag/logs/scan/translation.hpp"

#include <vector>

#include "base/collections.hpp"

namespace fabscope::diag {
namespace {

void put_punctuation_into_english(std::string& text) {
    static const Pattern colon("(?: :|：) ?");
    static const Pattern brackets("（([^\n]*?)）");
    static const Pattern shells_line(
        R"(: (?:(?:行|Zeile|ligne|línea|строка) (\d+)|(?:第 )?(\d+) 行): )");
    colon.replace_in(text, ": ");
    brackets.replace_in(text, R"( (\1))");
    shells_line.replace_in(text, R"(: line \1\2: )");
}

}  // namespace

std::optional<std::string> in_english(std::string_view text, std::span<const LiteralHit> hits,
                                      const Catalogue& catalogue) {
    std::vector<const Rule*> translations;
    for (const auto hit : hits) {
        const Rule* rule = catalogue.signatures()[hit.literal].rule;
        if (!rule->rewrite.empty()) add_once(translations, rule);
    }
    if (translations.empty()) return std::nullopt;
    std::string english(text);
    put_punctuation_into_english(english);
    bool is_changed = false;
    for (const auto* rule : translations)
        is_changed |= rule->match.front().replace_in(english, rule->rewrite);
    return is_changed ? std::optional(std::move(english)) : std::nullopt;
}

}  // namespace fabscope::diag
