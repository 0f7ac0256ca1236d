#include "diag/logs/site_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "diag/logs/scan/marks.hpp"
#include "diag/logs/scan/scanner.hpp"

namespace fabscope::diag {
namespace {

void check_examples(const Rule& rule, const Catalogue& catalogue) {
    bool found = false;
    const auto look_for_rule = [&](Tally& tally) {
        found = found || std::ranges::any_of(tally.sightings(),
                                             [&](const auto& seen) { return seen.rule == &rule; });
        tally = Tally();
    };
    for (const auto& example : rule.examples) {
        // One line is too little for a scan to report these.
        found = rule.id == progress_id ? mark_in(example, rule).has_value()
                                       : (is_sign_of_work(rule.id) || rule.id == advice_id) &&
                                             pattern_in(example, rule) != nullptr;
        // A scanner that has seen a `once` fact looks for it no more.
        Scanner scanner(catalogue, catalogue.prefilter().fastest_search(), look_for_rule);
        scanner.scan(stream_of_text(example), {.name = "example"});
        if (!found)
            throw InputError(fmt::format("the rule does not match its example '{}'", example));
    }
}

}  // namespace

void check_rule(const Rule& rule, const Catalogue& catalogue) {
    try {
        for (const auto* patterns :
             {&rule.match, &rule.unless, &rule.details, &rule.before, &rule.after}) {
            std::ranges::for_each(*patterns, &Pattern::check);
        }
        for (const auto* ids :
             {&rule.explains, &rule.needs, &rule.unless_seen, &rule.unless_after, &rule.advises}) {
            for (const auto& id : *ids) {
                if (catalogue.find(id) != nullptr) continue;
                throw InputError(fmt::format(
                    "no rule has the id '{}'; `fabscope explain --list` shows those that do", id));
            }
        }
        check_examples(rule, catalogue);
    } catch (const InputError& error) {
        throw InputError(printable(fmt::format("{}: {}", rule.source, error.what())));
    }
}

Catalogue catalogue_with(const Strings& rule_files) {
    constexpr std::size_t max_rule_file_bytes = 1 << 20;
    auto rules = built_in_rules();
    const auto built_in_count = rules.size();
    for (const auto& file : rule_files)
        parse_rules(file, read_text_file(file, max_rule_file_bytes), rules);
    for (auto& rule : std::span(rules).subspan(built_in_count)) rule.is_a_sites = true;
    Catalogue catalogue(std::move(rules));
    for (const auto& rule : std::span(catalogue.rules()).subspan(built_in_count))
        check_rule(rule, catalogue);
    return catalogue;
}

}  // namespace fabscope::diag
