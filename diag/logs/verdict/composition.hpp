#pragma once

#include "diag/logs/catalogue/catalogue.hpp"
#include "diag/logs/job/job.hpp"
#include "results/explanation.hpp"

namespace fabscope::diag {

/// The root cause and the other findings, if all the job's lines are those of one launch.
Explanation explanation_of(const Job& job, const Catalogue& catalogue);

}  // namespace fabscope::diag
