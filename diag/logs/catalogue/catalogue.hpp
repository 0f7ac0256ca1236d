#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "diag/logs/catalogue/prefilter.hpp"
#include "diag/logs/catalogue/rules.hpp"

namespace fabscope::diag {

/// A set of rules, indexed for scanning. Any number of threads may share one.
class Catalogue {
public:
    /// One pattern that a literal stands for.
    struct Signature {
        const Rule* rule;
        const Pattern* pattern;

        auto operator<=>(const Signature&) const = default;
    };

    /// Throws InputError for a pattern with too little literal text to search for.
    explicit Catalogue(std::vector<Rule> rules);
    Catalogue(const Catalogue&) = delete;
    Catalogue(Catalogue&&) = default;

    static const Catalogue& built_in();

    const std::vector<Rule>& rules() const { return rules_; }
    /// Those that are `at_end`, in order. Every file's last lines meet them.
    const std::vector<const Rule*>& end_rules() const { return end_rules_; }
    /// Those that are for a `last_line`, in order.
    const std::vector<const Rule*>& last_line_rules() const { return last_line_rules_; }
    /// The `[[advice]]` tables, in order.
    const std::vector<const Rule*>& advice() const { return advice_; }
    /// The first rule of this id, or with a variant the one that words it. Null if there is none.
    const Rule* find(std::string_view id, std::string_view variant = {}) const;

    const Prefilter& prefilter() const { return prefilter_; }
    /// By the index of the literal.
    const std::vector<Signature>& signatures() const { return signatures_; }

private:
    std::vector<Literal> index_literals();

    std::vector<Rule> rules_;
    std::vector<const Rule*> end_rules_;
    std::vector<const Rule*> last_line_rules_;
    std::vector<const Rule*> advice_;
    std::vector<Signature> signatures_;
    Prefilter prefilter_;
};

}  // namespace fabscope::diag
