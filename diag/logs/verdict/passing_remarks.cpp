#include "diag/logs/verdict/passing_remarks.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace fabscope::diag {

Sightings passing_remarks(const Job& job) {
    Sightings remarks;
    std::ranges::copy_if(job.all(), std::back_inserter(remarks), [](const Sighting* line) {
        return !line->captures[goes_on_capture].empty();
    });
    if (remarks.empty()) return {};
    LastLines last_work;
    for (const auto id : std::array{result_id, series_id, finish_id, closing_id, run_output_id}) {
        for (const auto* work : job.with_id(id)) {
            if (!may_be_echoed(work)) last_work.add(*work, work->last_line);
        }
    }
    std::erase_if(remarks, [&](const Sighting* line) {
        const auto own = last_work.in_file_of(*line);
        return own == 0 ? last_work.empty() : own <= line->last_line;
    });
    return remarks;
}

}  // namespace fabscope::diag
