#pragma once

#include "diag/logs/verdict/verdict.hpp"

namespace fabscope::diag {

/// The root cause and the other findings, if all the job's lines are those of one launch.
Explanation explanation_of(const Job& job, const Catalogue& catalogue);

/// What those of the job's lines would give, as warnings.
std::vector<Finding> findings_as_warnings(const Sightings& lines, const Job& job,
                                          const Catalogue& catalogue);

}  // namespace fabscope::diag
