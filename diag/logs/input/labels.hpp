#pragma once

#include <string>

namespace fabscope::diag {

/// Takes off the label that grep, kubectl or GitHub's CLI put before most lines. Its words, such as
/// "slurm" or "warnings", would count as those of each line. Returns whether there was one.
bool remove_common_label(std::string& text);

}  // namespace fabscope::diag
