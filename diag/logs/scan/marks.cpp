#include "diag/logs/scan/marks.hpp"

#include <algorithm>
#include <utility>

#include "diag/logs/text/lines.hpp"

namespace fabscope::diag {
namespace {

/// Ranks may work on for some steps after one has failed.
constexpr std::size_t marks_that_show_work = 40;

}  // namespace

std::optional<Mark> mark_in(std::string_view line, const Rule& rule) {
    const auto* pattern = pattern_in(line, rule);
    if (pattern == nullptr) return std::nullopt;
    Captures captures;
    pattern->capture(line, captures);
    for (const auto& [name, kind] : {std::pair{mark_capture, Mark::Kind::step},
                                     std::pair{counter_capture, Mark::Kind::counter},
                                     std::pair{rate_capture, Mark::Kind::rate}}) {
        if (const auto text = captures[name]; !text.empty()) return Mark{std::string(text), kind};
    }
    return std::nullopt;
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
        if (mark->kind == Mark::Kind::counter) return take_counter(mark->text);
        const bool is_new = marks_.insert(std::move(mark->text)).second;
        if (is_new && mark->kind == Mark::Kind::step) ++steps_;
        return is_new;
    }
    return false;
}

bool Marks::take_counter(std::string_view text) {
    const auto digits = text.find_last_not_of("0123456789") + 1;
    const auto value = to_number<std::uint64_t>(text.substr(digits)).value_or(0);
    auto& counter = counters_[std::string(trim(text.substr(0, digits)))];
    if (value <= counter.value) return false;
    counter.value = value;
    has_counted_far_ |= ++counter.rises == marks_that_show_work;
    return true;
}

void Marks::clear() {
    counters_.clear();
    has_counted_far_ = false;
    marks_.clear();
    steps_ = 0;
}

bool Marks::show_work() const { return has_counted_far_ || marks_.size() >= marks_that_show_work; }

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
