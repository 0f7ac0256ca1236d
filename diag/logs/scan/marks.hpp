#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "diag/logs/catalogue/catalogue.hpp"

namespace fabscope::diag {

inline constexpr std::size_t marks_that_show_a_start = 4;

struct Mark {
    std::string text;
    /// Else it is a rate or a duration.
    bool is_step;
};

/// What a `progress` rule finds in the line.
std::optional<Mark> mark_in(std::string_view line, const Rule& rule);

/// The signs of work in some lines of a log. Work shows as many different marks, such as step
/// numbers: lines alone prove nothing, since a flood repeats one, and every surviving rank prints
/// the step that it was in.
class Marks {
public:
    explicit Marks(const Catalogue& catalogue);

    /// Returns whether the line holds a new mark.
    bool take(std::string_view line);
    void clear();

    bool empty() const { return marks_.empty(); }
    bool show_work() const;
    /// Whether most are steps or rows. Rates and durations may be one from each rank.
    bool are_steps() const { return 2 * steps_ > marks_.size(); }
    /// How many there are of each kind. Those of one kind differ only in their numbers.
    std::map<std::string, std::size_t> kinds() const;
    /// Whether any kind has several. Settings such as `epochs=9` are marks too, but each is alone
    /// of its kind.
    bool hold_a_series() const;
    /// Whether one kind has so many that a program has begun its work, which no rank does without
    /// all the rest.
    bool show_a_start() const;
    /// Only once there is a mark.
    const Rule* rule() const { return rules_.front(); }

private:
    std::vector<const Rule*> rules_;
    std::set<std::string> marks_;
    std::size_t steps_ = 0;
};

}  // namespace fabscope::diag
