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
    const Strings logs{gid_error + time_limit,
                       gid_error + steps(10) + time_limit,
                       steps(50) + gid_error + time_limit,
                       steps(100) + gid_error + steps(50) + time_limit,
                       gid_error + steps(50) + gid_error + time_limit,
                       gid_error + time_limit + steps(50),
                       gid_error + time_limit + steps(30'000),
                       gid_error + steps(50) + time_limit + gid_error};
    for (const auto& log : logs) EXPECT_EQ(root_of(log).id, "gid-invalid") << log.substr(0, 200);
    EXPECT_EQ(root_of("ERROR: no cache\n" + steps(10) + cancellation).id, "unknown");
}

TEST(Ending, StepsThatAFailingProgramFlushedClearNothing) {
    for (const std::string failure :
         {"srun: error: n1: task 0: Exited with exit code 1\n", "terminate called recursively\n",
          "mpirun detected that one or more processes exited with non-zero status\n",
          "solver: could not reach rank 3\n"}) {
        EXPECT_EQ(root_of(fmt::format("{}{}{}{}", gid_error, steps(50), failure, time_limit)).id,
                  "gid-invalid")
            << failure;
    }
    EXPECT_EQ(root_of(gid_error + steps(50) + clean_up).id, "gid-invalid");
    EXPECT_EQ(root_of("CUDA error: out of memory\n" + steps(50) + time_limit).id,
              "device-out-of-memory");
    EXPECT_EQ(root_of("FATAL: diverged\n" + steps(50) + cancellation).id, "unknown");
    EXPECT_EQ(root_of("ERROR: diverged\n" + steps(50) + "=   EXIT CODE: 9\n").id, "unknown");
}

TEST(Ending, RanksMayEachTimeTheirSetUpAndThenHang) {
    std::string log = gid_error;
    for (int rank = 0; rank < 64; ++rank) log += fmt::format("rank {0} took 4.{0} s\n", rank);
    EXPECT_EQ(root_of(log + time_limit).id, "gid-invalid");
}

TEST(Ending, PmixsMissingComponentIsTheCauseOnlyOfAFailedStart) {
    const std::string box = fmt::format(
        "{0}\nA requested component was not found, or was unable to be opened.\n\nFramework: "
        "psec\nComponent: munge\n{0}\n",
        std::string(74, '-'));
    EXPECT_EQ(root_of(box + "*** An error occurred in MPI_Init_thread\n").id, "pmi-mismatch");
    EXPECT_EQ(root_of(box + steps(9) + time_limit).id, "time-limit");
    EXPECT_EQ(root_of(box + steps(9) + "Segmentation fault (core dumped)\n").id,
              "application-crash");
    EXPECT_EQ(root_of(box + "ERROR: no mesh\n" + clean_up).id, "unknown");
    EXPECT_EQ(verdict_on(box + "Hello from rank 0\n"), "none");
}

TEST(Ending, AKillThatFollowsASignalToSrunIsNotForMemory) {
    const std::string killed = "srun: error: n1: task 0: Killed\n";
    EXPECT_EQ(root_of(killed).id, "out-of-memory-kill");
    const std::string signal = "srun: forcing job termination\n";
    EXPECT_EQ(root_of(signal + clean_up + killed).id, "unknown");
    EXPECT_EQ(root_of("rank 0 with PID 7 on node n1 exited on signal 9 (Killed).\n" + signal).id,
              "out-of-memory-kill");
}

TEST(Ending, LsfMayLoseTrackOfTasksWhateverBecameOfThem) {
    const std::string lost = "lsb_launch(): Failed while waiting for tasks to finish.\n";
    EXPECT_EQ(verdict_on(lost + "Successfully completed.\n"), "none");
    EXPECT_EQ(verdict_on(lost + "Exited with exit code 255.\n"), "unknown");
}

TEST(Ending, AnExceptionThatNamesALimitIsThatLimit) {
    EXPECT_EQ(root_of("Traceback (most recent call last):\n"
                      "SaveError: Os { code: 28, message: \"No space left on device\" }\n")
                  .id,
              "filesystem-unwritable");
    EXPECT_EQ(root_of("terminate called after throwing an instance of 'std::system_error'\n"
                      "  what():  Resource temporarily unavailable\n")
                  .id,
              "process-limit");
}

TEST(Ending, AnAbnormalEndIsAFailureInAnyWords) {
    EXPECT_EQ(verdict_on(steps(5) + "The solver terminated abnormally\n"), "unknown");
    EXPECT_EQ(verdict_on(steps(5) + "Tasks that ended abnormally: 0\n"), "none");
    EXPECT_EQ(verdict_on(steps(5) + "No abnormal termination was seen\n"), "none");
    EXPECT_EQ(verdict_on(steps(5) + " For further details see manual section: none\n"),
              "application-abort");
}

}  // namespace
}  // namespace fabscope::diag
