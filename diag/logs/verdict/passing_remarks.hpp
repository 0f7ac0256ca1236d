#pragma once

// Programs pass on an errno, an exception or an MPI error in a line that says that they go on.

#include "diag/logs/job/job.hpp"

namespace fabscope::diag {

/// The errors in such lines, if the job's work follows each or is in another file.
Sightings passing_remarks(const Job& job);

}  // namespace fabscope::diag
