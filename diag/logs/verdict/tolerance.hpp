#pragma once

// Errors that their printer goes on from, and the output that shows that the job did.

#include "diag/logs/job/job.hpp"

namespace fabscope::diag {

/// Those of one id's lines that output does not clear, in a job with no sign of a bad end.
Sightings not_tolerated(Sightings lines, const Job& job);

/// The lines without the unknown errors that a program ran after, if another error is left to
/// quote.
Sightings without_passed_remarks(Sightings lines, const Job& job);

/// Whether the line's run went on to a result or a series in the same file.
bool has_result_below(const Sighting& line, const Job& job);

/// Whether the line is `tolerated`, and what only a program prints follows it or is in another
/// file.
bool was_passed_by_a_program(const Sighting& line, const Job& job);

/// Whether another file holds a result, and the line's rule lets that count.
bool has_result_elsewhere(const Sighting& line, const Job& job);

}  // namespace fabscope::diag
