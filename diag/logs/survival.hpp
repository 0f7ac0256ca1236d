#pragma once

// Whether a job failed, and which of its errors it got over.

#include "diag/logs/job.hpp"

namespace fabscope::diag {

/// What the logs show of how the job ended.
enum class Fate {
    aborted,   ///< A launcher, a scheduler or an error that no job survives says so.
    stopped,   ///< It was ended from outside, and nothing says that it had failed by then.
    doubtful,  ///< A process spoke of dying, or a log ends on words of failure.
    unmarked,
};

/// Whether the rule's `needs`, `unless_seen` and `repeated` are met.
bool conditions_hold(const Rule& rule, const Job& job, Fate fate);

/// The lines that say that an exception ended a program. A finish is then another run's, or a
/// script's echo.
Sightings uncaught_exceptions(const Job& job);

/// The lines that logs end on and that read like an error, where the job did not finish after them.
Sightings unfinished_last_words(const Job& job);

Fate fate_of(const Job& job);

/// Those of one id's lines that the job is not seen to have got over.
Sightings not_survived(Sightings lines, const Job& job, Fate fate);

}  // namespace fabscope::diag
