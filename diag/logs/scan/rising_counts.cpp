#include "diag/logs/scan/rising_counts.hpp"

#include "diag/logs/scan/marks.hpp"

namespace fabscope::diag {

RisingCounts::RisingCounts(const Catalogue& catalogue) {
    for (const auto* rule : catalogue.end_rules()) {
        if (rule->id == counter_id) rules_.push_back(rule);
    }
}

void RisingCounts::take(std::string_view line) {
    if (long_count_ != nullptr) return;
    for (const auto* rule : rules_) {
        const auto* pattern = pattern_in(line, *rule);
        if (pattern == nullptr) continue;
        const auto captures = captures_in(line, *pattern, *rule);
        const auto value = to_number<std::uint64_t>(captures["count"]).value_or(0);
        auto& counter = by_name_[std::string(captures["name"])];
        if (value <= counter.value) continue;
        counter.value = value;
        if (++counter.rises == marks_that_show_work) long_count_ = rule;
    }
}

void RisingCounts::clear() {
    by_name_.clear();
    long_count_ = nullptr;
}

}  // namespace fabscope::diag
