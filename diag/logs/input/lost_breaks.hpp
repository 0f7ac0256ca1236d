#pragma once

#include "diag/logs/input/numbered_text.hpp"

namespace fabscope::diag {

/// For a copy that is mostly one long line: a quoted string that spells its line breaks as `\n`, or
/// text in which a web form made them spaces. Returns whether it broke that line.
bool break_up_longest_line(NumberedText& copy);

}  // namespace fabscope::diag
