#pragma once

#include <string_view>

#include "diag/logs/text/pattern.hpp"

namespace fabscope::diag {

/// Whether a line that holds these words only mentions them. A warning, advice, source code and a
/// job script's own commands may name any trouble.
bool only_mentions(std::string_view line, const Pattern& words);

}  // namespace fabscope::diag
