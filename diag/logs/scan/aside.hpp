#pragma once

#include <string_view>

#include "diag/logs/text/pattern.hpp"

namespace fabscope::diag {

/// Whether a line that holds these words only mentions them. A warning, advice, source code and a
/// job script's own commands may name any trouble.
bool only_mentions(std::string_view line, const Pattern& words);

/// Whether a program's own line is a warning, or says what it does instead. The libraries' and the
/// launchers' warnings may be all that a hung job prints, and are left to their rules.
bool says_it_goes_on(std::string_view line);

}  // namespace fabscope::diag
