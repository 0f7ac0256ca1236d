#pragma once

// A script goes on from a failed launch, and its next commands fail for want of the results. A
// crash of theirs would otherwise be taken for what made the ranks lose each other.

#include "diag/logs/job/job.hpp"

namespace fabscope::diag {

/// The crashes, aborts and unknown errors of commands that ran after a failed launch.
Sightings lines_of_later_commands(const Job& job);

}  // namespace fabscope::diag
