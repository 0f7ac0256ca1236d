#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "diag/logs/catalogue/catalogue.hpp"

namespace fabscope::diag {

/// Follows the numbers in lines of the `counter` fact, by name. One that keeps rising probably
/// counts steps, though a long list or a watchdog prints the same.
class RisingCounts {
public:
    explicit RisingCounts(const Catalogue& catalogue);

    void take(std::string_view line);
    void clear();

    /// The rule by which one has risen as often as it takes marks to show work. Else null.
    const Rule* long_count() const { return long_count_; }

private:
    struct Counter {
        std::uint64_t value = 0;
        std::size_t rises = 0;
    };

    std::vector<const Rule*> rules_;
    std::map<std::string, Counter> by_name_;
    const Rule* long_count_ = nullptr;
};

}  // namespace fabscope::diag
