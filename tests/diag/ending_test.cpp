// What ended a job whose log holds other errors too.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

const std::string gid_error = ucx_line("n1:7", "ERROR Invalid gid[0] on mlx5_1:1");
const std::string time_limit =
    "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2024-01-02T03:04:05 DUE TO TIME LIMIT ***\n";
const std::string cancellation =
    "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2024-01-02T03:04:05 ***\n";
const std::string clean_up = "srun: Job step aborted: Waiting up to 32 seconds for job step\n";

TEST(Ending, AnEndFromOutsideIsNotBlamedOnAnErrorThatTheJobOutlived) {
    const std::vector<std::pair<std::string, std::string>> ends{
        {clean_up + time_limit, "time-limit"},
        {cancellation + clean_up, "job-cancelled"},
        {"=>> PBS: job killed: mem 9000kb exceeded limit 8000kb\n", "out-of-memory-kill"}};
    for (const auto& [end, id] : ends) {
        for (const auto& error :
             {gid_error, std::string("ERROR: no cache\n"),
              std::string("n1:7:7 [0] init.cc:1 NCCL WARN Duplicate GPU detected : rank 0 and "
                          "rank 1\n")}) {
            for (const int count : {50, 30'000}) {
                EXPECT_EQ(root_of(fmt::format("{}{}{}", error, steps(count), end)).id, id) << error;
            }
        }
    }
    const auto apart = explain_texts({{"j.out", gid_error + steps(50)}, {"j.err", time_limit}});
    EXPECT_EQ(verdict_of(apart), "time-limit");
    EXPECT_EQ(apart.findings.at(1).id, "gid-invalid");
    EXPECT_EQ(apart.findings.at(1).severity, Severity::warning);
}

TEST(Ending, AnErrorThatAJobMayHaveHungOnIsTheCause) {
    for (const auto& log :
         {gid_error + time_limit, gid_error + steps(10) + time_limit,
          steps(50) + gid_error + time_limit, steps(100) + gid_error + steps(50) + time_limit,
          gid_error + steps(50) + gid_error + time_limit, gid_error + time_limit + steps(50),
          gid_error + time_limit + steps(30'000), gid_error + steps(50) + time_limit + gid_error}) {
        EXPECT_EQ(root_of(log).id, "gid-invalid") << log.substr(0, 200);
    }
    EXPECT_EQ(root_of("ERROR: no cache\n" + steps(10) + cancellation).id, "unknown");
}

TEST(Ending, StepsThatAFailingProgramFlushedClearNothing) {
    const auto flushed = "CUDA error: out of memory\n" + steps(50);
    for (const auto& end :
         {clean_up, "srun: error: n1: task 0: Exited with exit code 1\n" + time_limit,
          "terminate called recursively\n" + time_limit}) {
        EXPECT_EQ(root_of(flushed + end).id, "device-out-of-memory") << end;
    }
    EXPECT_EQ(root_of("ERROR: diverged\n" + steps(50) + "=   EXIT CODE: 9\n").id, "unknown");
}

}  // namespace
}  // namespace fabscope::diag
