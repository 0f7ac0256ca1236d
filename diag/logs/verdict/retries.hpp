#pragma once

// A script or a launcher may try a failed launch again. Once that has got to work, the first
// failure no longer says how the job ended.

#include "diag/logs/job/job.hpp"

namespace fabscope::diag {

/// What only the attempts printed that lie above the last one that is seen at work.
Sightings lines_of_earlier_attempts(const Job& job);

}  // namespace fabscope::diag
