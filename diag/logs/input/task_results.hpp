#pragma once

#include "diag/logs/input/numbered_text.hpp"

namespace fabscope::diag {

/// Ansible reports a command's output as the JSON strings "stdout" and "stderr". This
/// puts their lines above the rest of the report. Returns whether there were any.
bool unfold_task_results(NumberedText& copy);

}  // namespace fabscope::diag
