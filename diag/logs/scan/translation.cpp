#include "diag/logs/scan/translation.hpp"

#include <algorithm>
#include <vector>

#include "base/collections.hpp"
#include "diag/logs/text/lines.hpp"

namespace fabscope::diag {
namespace {

using Signatures = std::vector<Catalogue::Signature>;

/// The words that make these harmless in English would stay untranslated.
bool is_a_remark(std::string_view line) {
    static const Pattern remark(
        R"(\b(?:rm|rmdir|ls|cp|mv|ln|cat|mkdir|chmod|touch|find|du|df|tar|fork) ?(?::|：)|警告|注意|)"
        R"((?i:\b(?:warnung|hinweis|avertissement|attention|aviso|advertencia)\b)|редупреждение)");
    return remark.found_in(line);
}

std::string with_english_punctuation(std::string_view line) {
    static const Pattern colon("(?: :|：) ?");
    static const Pattern brackets("（(.*?)）");
    static const Pattern shells_line(
        R"([:,] ?(?:(?:行|Zeile|ligne|línea|строка) ?(\d+)|(?:第 )?(\d+) 行): )");
    std::string text(line);
    colon.replace_in(text, ": ");
    brackets.replace_in(text, R"( (\1))");
    shells_line.replace_in(text, R"(: line \1\2: )");
    return text;
}

std::optional<std::string> translated(std::string_view line, const Signatures& translations,
                                      const Signatures& sites_own) {
    const auto reads_it = [&](const auto& signature) { return signature.pattern->found_in(line); };
    if (is_a_remark(line) || std::ranges::any_of(sites_own, reads_it)) return std::nullopt;
    auto english = with_english_punctuation(line);
    bool is_changed = false;
    for (const auto& [rule, pattern] : translations)
        is_changed |= pattern->replace_in(english, rule->rewrite);
    return is_changed ? std::optional(std::move(english)) : std::nullopt;
}

}  // namespace

std::optional<Translation> in_english(std::string_view text, std::span<const LiteralHit> hits,
                                      const Catalogue& catalogue) {
    Signatures translations;
    Signatures sites_own;
    for (const auto hit : hits) {
        const auto& signature = catalogue.signatures()[hit.literal];
        if (!signature.rule->rewrite.empty()) {
            add_once(translations, signature);
        } else if (signature.rule->is_a_sites) {
            add_once(sites_own, signature);
        }
    }
    if (translations.empty()) return std::nullopt;
    Translation result;
    while (!text.empty()) {
        const auto rest = text;
        const auto line = take_first_line(text);
        const auto english = translated(line, translations, sites_own);
        if (english) result.original = line;
        result.english.append(english ? *english : line).append(rest.substr(line.size(), 1));
    }
    return result.original.empty() ? std::nullopt : std::optional(std::move(result));
}

}  // namespace fabscope::diag
