#include "diag/logs/scan/marks.hpp"

#include <algorithm>

#include "diag/logs/text/lines.hpp"

namespace fabscope::diag {

std::optional<Mark> mark_in(std::string_view line, const Rule& rule) {
    const auto* pattern = pattern_in(line, rule);
    if (pattern == nullptr) return std::nullopt;
    Captures captures;
    pattern->capture(line, captures);
    const bool is_step = !captures[mark_capture].empty();
    const auto text = captures[is_step ? mark_capture : rate_capture];
    if (text.empty()) return std::nullopt;
    return Mark{std::string(text), is_step};
}

Marks::Marks(const Catalogue& catalogue) {
    for (const auto& rule : catalogue.rules()) {
        if (rule.id == progress_id) rules_.push_back(&rule);
    }
}

bool Marks::take(std::string_view line) {
    for (const auto* rule : rules_) {
        auto mark = mark_in(line, *rule);
        if (!mark) continue;
        const bool is_new = marks_.insert(std::move(mark->text)).second;
        if (is_new && mark->is_step) ++steps_;
        return is_new;
    }
    return false;
}

void Marks::clear() {
    marks_.clear();
    steps_ = 0;
}

bool Marks::show_work() const {
    // Ranks may work on for some steps after one has failed.
    constexpr std::size_t marks_that_show_work = 40;
    return marks_.size() >= marks_that_show_work;
}

std::map<std::string, std::size_t> Marks::kinds() const {
    std::map<std::string, std::size_t> counts;
    for (const auto& mark : marks_) ++counts[without_digits(mark)];
    return counts;
}

bool Marks::hold_a_series() const { return kinds().size() < marks_.size(); }

bool Marks::show_a_start() const {
    return std::ranges::any_of(
        kinds(), [](const auto& kind) { return kind.second >= marks_that_show_a_start; });
}

}  // namespace fabscope::diag
