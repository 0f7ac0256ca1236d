#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "diag/logs/catalogue.hpp"

namespace fabscope::diag {

/// What the end of a log holds of the job's own output.
struct LastOutput {
    const Rule* rule;
    /// An error that lies further than this from the end has output after it.
    std::uint64_t lines_from_end;
    /// Whether it is a program's, and more than a script prints before it starts one.
    bool shows_a_run;
};

std::optional<LastOutput> find_last_output(std::string_view ending, const Catalogue& catalogue);

}  // namespace fabscope::diag
