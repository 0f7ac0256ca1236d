// Common words that say why a job failed, once something else says that it did.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

const std::string rank_2_aborts =
    "MPI_ABORT was invoked on rank 2 in communicator MPI_COMM_WORLD\n";
const std::string diverged = "ERROR: the solver diverged\n";

TEST(Clues, NameTheCauseOfAnErrorInAProgramsOwnWords) {
    const std::vector<std::pair<std::string, std::string>> errors{
        {"ERROR: not enough memory for the halo\n", "allocation-failed"},
        {"FATAL: grid.cu: not enough memory on the GPU\n", "device-out-of-memory"},
        {"Error: cannot save the restart\nCaused by:\n  disk full\n", "filesystem-unwritable"},
        {"error: unable to create worker thread\n", "process-limit"},
        {"fatal: lookup of n7: Name or service not known\n", "hostname-unresolved"},
        {"ERROR: found no GPUs available\n", "gpu-driver-unusable"}};
    for (const auto& [error, id] : errors) {
        for (const auto& end : {std::string(), rank_2_aborts}) {
            const auto root = root_of(steps(3).append(error).append(end));
            EXPECT_EQ(root.id, id) << error << end;
            EXPECT_EQ(root.confidence, Confidence::likely);
        }
    }
    const auto explanation =
        explained("2: ERROR: not enough memory for the halo\n" + rank_2_aborts);
    EXPECT_EQ(explanation.findings.front().evidence.at(0).line, 1U);
    EXPECT_EQ(cause_of_effect(explanation, "application-abort"), "allocation-failed");
}

TEST(Clues, DoNotSayWhoseMemoryRanOutInAJobWithGpus) {
    EXPECT_EQ(verdict_on("Using 4 GPUs\nERROR: arena out of memory\n"), "unknown");
}

TEST(Clues, ProveNoFailure) {
    EXPECT_EQ(verdict_on("cache: disk full\n" + steps(2)), "none");
    EXPECT_EQ(verdict_on("ERROR: not enough memory for the cache\n" + steps(100)), "none");
}

TEST(Clues, DisplaceNoCauseThatIsKnown) {
    const std::string clue = "ERROR: not enough memory for the halo\n";
    EXPECT_EQ(verdict_on(clue + "MPI_ERR_TRUNCATE: message truncated\n"), "message-truncated");
    EXPECT_EQ(verdict_on(clue + "Segmentation fault (core dumped)\n"), "application-crash");
}

TEST(Clues, CountOnlyInTheFirstErrorsMessage) {
    const std::string clue = "disk full\n";
    EXPECT_EQ(verdict_on(clue + steps(10) + diverged), "unknown");
    EXPECT_EQ(verdict_on(diverged + steps(20) + clue), "unknown");
    EXPECT_EQ(verdict_on_two_files(diverged, clue), "unknown");
    EXPECT_EQ(verdict_on(clue + steps(10) + rank_2_aborts), "application-abort");
}

TEST(Clues, AboveAProgramsOwnErrorAreAnotherMessage) {
    const std::string clue = "cache: disk full\n";
    EXPECT_EQ(verdict_on(clue + diverged), "unknown");
    EXPECT_EQ(verdict_on(clue + diverged + rank_2_aborts), "application-abort");
    EXPECT_EQ(verdict_on(diverged + "srun: error: n1: task 0: Exited with exit code 1\n" + clue),
              "unknown");
}

TEST(Clues, BlameOnlyTheRanksThatFailedOfThem) {
    const std::string error = "[1,0]<stderr>:cache: not enough memory\n";
    const auto root = root_of(error + steps(30) + "[1,5]<stderr>:ERROR: not enough memory\n");
    EXPECT_EQ(root.id, "allocation-failed");
    EXPECT_THAT(root.ranks, ::testing::ElementsAre(5));
    EXPECT_THAT(root_of("ERROR: not enough memory\n" + rank_2_aborts).ranks,
                ::testing::ElementsAre(2));
}

TEST(Clues, AreNotTakenFromAnotherRank) {
    const std::string clue = "[1,2]<stderr>:not enough memory for the halo\n";
    EXPECT_EQ(verdict_on(clue + "MPI_ABORT was invoked on rank 5\n"), "application-abort");
    EXPECT_EQ(verdict_on(clue + rank_2_aborts), "allocation-failed");
}

TEST(Clues, NameEveryHostOfALargeJob) {
    std::string log;
    for (int host = 0; host < 1000; ++host)
        log += fmt::format("[n{}:04021] ERROR: disk full\n", host);
    EXPECT_EQ(root_of(log).id, "filesystem-unwritable");
    EXPECT_EQ(root_of(log).hosts.size(), 1000U);
}

TEST(Clues, AreNotTakenFromWarningsAdviceSourceOrSideCommands) {
    for (const std::string line :
         {"Warning: not enough memory for the cache\n", "INFO cache: disk full\n",
          "This may mean that there is not enough memory.\n", "    if 'disk full' in text:\n",
          "tar: logs.tar: disk full\n", "not enough memory for a cache, falling back to disk\n"}) {
        EXPECT_EQ(verdict_on(diverged + line), "unknown") << line;
        EXPECT_EQ(verdict_on(line + rank_2_aborts), "application-abort") << line;
    }
    EXPECT_EQ(verdict_on(script_traceback + "    raise OSError('disk full')\nOSError: disk full\n"),
              "filesystem-unwritable");
}

TEST(Clues, CountThoughManyRanksRepeatThemAboveTheAbort) {
    std::string ranks;
    for (int rank = 0; rank < 16; ++rank) ranks += "not enough memory for the mesh\n";
    EXPECT_EQ(verdict_on(ranks + rank_2_aborts), "allocation-failed");
    EXPECT_EQ(verdict_on(ranks + steps(5) + rank_2_aborts), "application-abort");
}

TEST(Clues, ThatDisagreeDecideNothingUnlessOneExplainsTheOther) {
    EXPECT_EQ(verdict_on("ERROR: disk full\nERROR: unable to create thread\n"), "unknown");
    EXPECT_EQ(verdict_on("ERROR: not enough memory\nERROR: out of GPU memory\n"),
              "device-out-of-memory");
}

TEST(Clues, OfALostConnectionHideNoOtherRanksFailure) {
    const std::string refused = script_traceback + "OSError: [Errno 113] No route to host\n";
    EXPECT_EQ(verdict_on(refused), "tcp-connect-failed");
    EXPECT_EQ(verdict_on(refused + script_traceback + "KeyError: 'a'\n"), "application-crash");
    EXPECT_EQ(verdict_on("ERROR: recv: Connection reset by peer\n" + rank_2_aborts),
              "application-abort");
    const std::string reset = "ERROR: recv from rank 3: Connection reset by peer\n";
    EXPECT_EQ(verdict_on(diverged + reset), "unknown");
    EXPECT_EQ(verdict_on_two_files(reset, diverged), "unknown");
    EXPECT_EQ(verdict_on("  File \"multiprocessing/connection.py\", line 7\n" + reset), "unknown");
    EXPECT_EQ(verdict_on("ERROR: https://example.org/a: Connection refused\n"), "unknown");
}

TEST(Clues, CountThoughOpenMpiFoldsTheOtherRanksAborts) {
    EXPECT_EQ(verdict_on(
                  "not enough memory for the mesh\n" + rank_2_aborts + steps(2) +
                  "[n1:00184] 1 more process has sent help message help-mpi-api.txt / mpi-abort\n"),
              "allocation-failed");
}

}  // namespace
}  // namespace fabscope::diag
