#pragma once

// Which of Slurm's jobs a file or a line is about. An id is "4711", or "4711_3" in an array.

#include <string>
#include <string_view>

#include "diag/logs/pattern.hpp"

namespace fabscope::diag {

/// Captured from a line of a log or a table that covers many jobs.
inline constexpr std::string_view listed_job_capture = "listed_job";
/// Captured beside it where an array's task is also given its plain id.
inline constexpr std::string_view plain_job_capture = "plain_job";

bool is_job_id(std::string_view text);

/// Whether `id` is `job`, or a task of that array.
bool is_part_of_job(std::string_view id, std::string_view job);

/// By its name, whether a file is the log of one of Slurm's daemons.
bool is_daemon_log(std::string_view path);

/// The job of a file that has Slurm's default name, such as slurm-4711.out. Else empty.
std::string job_of_output(std::string_view path);

/// The numbers in a file's name that may be a job's id, as in lammps_4711.err or solver.o4711.
Strings possible_jobs_of(std::string_view path);

/// Adds the job that a line of Slurm's books is about, if it or the text `above` it names one.
void capture_listed_job(std::string_view line, std::string_view above, Captures& captures);

}  // namespace fabscope::diag
