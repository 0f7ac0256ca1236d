#include "diag/logs/catalogue/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/error.hpp"

namespace fabscope::diag {

Catalogue::Catalogue(std::vector<Rule> rules)
    : rules_(std::move(rules)), prefilter_(index_literals()) {
    for (const auto& rule : rules_) {
        if (rule.at_end) end_rules_.push_back(&rule);
        if (rule.last_line) last_line_rules_.push_back(&rule);
        if (rule.id == advice_id) advice_.push_back(&rule);
    }
}

std::vector<Literal> Catalogue::index_literals() {
    constexpr std::size_t min_literal_bytes = 3;
    const auto too_short = [](const std::string& text) { return text.size() < min_literal_bytes; };
    std::vector<Literal> literals;
    for (const auto& rule : rules_) {
        if (!is_searched_for(rule)) continue;
        for (const auto& pattern : rule.match) {
            const auto texts = required_literals(pattern.expression());
            if (texts.empty() || std::ranges::any_of(texts, too_short)) {
                throw InputError(printable(fmt::format(
                    "{}: '{}' needs {} characters of plain text in a row, in each alternative",
                    rule.source, pattern.expression(), min_literal_bytes)));
            }
            for (const auto& text : texts) {
                literals.push_back({text, ignores_case(pattern.expression())});
                signatures_.push_back({&rule, &pattern});
            }
        }
    }
    return literals;
}

const Catalogue& Catalogue::built_in() {
    static const Catalogue catalogue(built_in_rules());
    return catalogue;
}

const Rule* Catalogue::find(std::string_view id, std::string_view variant) const {
    return find_where(rules_, [&](const Rule& rule) {
        return rule.id == id &&
               (variant.empty() || (rule.variant == variant && rule.match.empty()));
    });
}

}  // namespace fabscope::diag
