#pragma once

#include "diag/logs/catalogue.hpp"
#include "diag/logs/other_jobs.hpp"
#include "diag/logs/tally.hpp"
#include "results/explanation.hpp"

namespace fabscope::diag {

/// Decides which of the causes in `tally` is the root, what follows from it, and what is noise.
/// Unless `all_read`, a line that is absent proves nothing.
Explanation judge(const Tally& tally, const Catalogue& catalogue, bool all_read = true,
                  const JobFilter& filter = {});

}  // namespace fabscope::diag
