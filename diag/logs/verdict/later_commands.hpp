#pragma once

// A script goes on from a failed launch, and its next commands fail for want of the results. A
// crash of theirs would otherwise be taken for what made the ranks lose each other.

#include "diag/logs/job/job.hpp"

namespace fabscope::diag {

/// The lines from the first error of a command that ran after a failed launch. The scheduler's word
/// of the job's end is not among them, nor is any sign of work.
Sightings lines_of_later_commands(const Job& job);

}  // namespace fabscope::diag
