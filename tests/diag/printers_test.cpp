// The hosts and ranks of a cause whose own lines do not name them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

const std::string failed_assertion = "solver: grid.c:41: split: Assertion `n > 0' failed.\n";
const std::string full_disk = "out/restart.003: No space left on device\n";
const std::string abort_of_rank_2 =
    "MPI_ABORT was invoked on rank 2 in communicator MPI_COMM_WORLD\n"
    "prterun has exited due to process rank 2 with PID 125 on node n2 calling\n";
const std::string torchruns_failure =
    "torch.distributed.elastic.multiprocessing.errors.ChildFailedError:\n";

TEST(Printers, AreThoseThatTheLauncherSawAbort) {
    for (const auto* end :
         {"mpirun noticed that process rank 3 with PID 107 on node n2 exited on signal 6.\n",
          "[n2:00107] Signal: Aborted (6)\n"
          "prterun noticed that process rank 3 with PID 107 on node n2 exited on\nsignal 6.\n",
          "srun: error: n2: task 3: Aborted\nsrun: error: n1: tasks 0-1: Terminated\n",
          "=   RANK 3 PID 107 RUNNING AT n2\n=   KILLED BY SIGNAL: 6 (Aborted)\n"
          "=   RANK 0 PID 99 RUNNING AT n1\n=   KILLED BY SIGNAL: 9 (Killed)\n"}) {
        const auto root = root_of(failed_assertion + end);
        EXPECT_THAT(root.hosts, ElementsAre("n2")) << end;
        EXPECT_THAT(root.ranks, ElementsAre(3)) << end;
    }
}

TEST(Printers, AreNotTheFirstRankToEndUnlessATagSaysSo) {
    // Rank 0 often prints what all the ranks then abort on.
    const auto untagged = root_of(full_disk + abort_of_rank_2);
    EXPECT_THAT(untagged.hosts, IsEmpty());
    EXPECT_THAT(untagged.ranks, IsEmpty());
    EXPECT_THAT(root_of("[1,0]<stderr>:" + full_disk + abort_of_rank_2).hosts, IsEmpty());
    EXPECT_THAT(root_of("[1,2]<stderr>:" + full_disk + abort_of_rank_2).hosts, ElementsAre("n2"));
    EXPECT_THAT(root_of(failed_assertion + "srun: error: n2: tasks 4-7: Aborted\n").ranks,
                IsEmpty());
}

TEST(Printers, HaveTheRankThatTheirProcessGivesElsewhere) {
    EXPECT_THAT(root_of("[n2:00106] *** reported by process [1261764609,1]\n"
                        "[n2:00106] *** MPI_ERR_NO_MEM: out of memory\n")
                    .ranks,
                ElementsAre(1));
}

TEST(Printers, AreNotOnTheHostOfTheTaskOfThatNumberUnderTorchrun) {
    const std::string error =
        "[rank1]: Traceback (most recent call last):\n[rank1]: KeyError: 'momentum'\n";
    const std::string tasks =
        "srun: error: n1: task 0: Exited with exit code 1\nsrun: error: n2: task 1: Terminated\n";
    EXPECT_EQ(verdict_on(error + torchruns_failure + tasks), "application-crash on n1");
    EXPECT_EQ(verdict_on(error + torchruns_failure +
                         "  host      : n1.cluster\n  rank      : 1 (local_rank: 1)\n"),
              "application-crash on n1");
    EXPECT_EQ(verdict_on(error + tasks), "application-crash on n2");
}

TEST(Printers, HaveATasksHostButNotItsNumberUnderTorchrun) {
    const auto root = root_of("1: " + full_disk + torchruns_failure +
                              "srun: error: n1: task 0: Exited with exit code 1\n"
                              "srun: error: n2: task 1: Exited with exit code 1\n");
    EXPECT_THAT(root.hosts, ElementsAre("n2"));
    EXPECT_THAT(root.ranks, IsEmpty());
}

TEST(Printers, AreNotWhereSrunSawADaemonOfMpirunsExit) {
    const auto root = root_of(
        "Abort(5) on node 1 (rank 1 in comm 0): application called MPI_Abort(MPI_COMM_WORLD, 5)\n"
        "[proxy:0:1@n2] main (pmip.c:206): demux engine error waiting for event\n"
        "srun: error: n2: task 1: Exited with exit code 7\n");
    EXPECT_THAT(root.hosts, IsEmpty());
    EXPECT_THAT(root.ranks, ElementsAre(1));
}

TEST(Printers, AreNotTheTaskWhoseTagSlurmstepdsLinesCarry) {
    EXPECT_THAT(root_of("0: slurmstepd: error: Detected 1 oom_kill event in StepId=7.0\n"
                        "srun: error: n1: task 5: Out Of Memory\n")
                    .ranks,
                ElementsAre(5));
}

TEST(Printers, ArePlacedOnlyByNcclsLargestCommunicator) {
    const auto joined = [](const std::string& host, const std::string& place) {
        return host + ":7:8 [0] NCCL INFO comm 0x55 " + place + " cudaDev 0 - Init COMPLETE\n";
    };
    const std::string error = "[rank1]: torch.OutOfMemoryError: CUDA out of memory.\n";
    EXPECT_EQ(
        verdict_on(joined("n10", "rank 1 nranks 2") + joined("n2", "rank 1 nranks 4") + error),
        "device-out-of-memory on n2");
    EXPECT_EQ(
        verdict_on(joined("n10", "rank 1 nranks 4") + joined("n2", "rank 1 nranks 4") + error),
        "device-out-of-memory");
    EXPECT_EQ(verdict_on(joined("n2", "rank 1 nranks 2") + error +
                         "srun: error: n1: tasks 0-1: Exited with exit code 1\n"
                         "srun: error: n2: tasks 2-3: Exited with exit code 1\n"),
              "device-out-of-memory on n1");
}

TEST(Printers, AreThoseOfTorchrunsSummariesAndNotEveryTaskThatFailedWithThem) {
    EXPECT_EQ(verdict_on("[rank0]: " + full_disk + "[rank1]: " + full_disk + torchruns_failure +
                         "  host      : n1\n  rank      : 0 (local_rank: 0)\n"
                         "  host      : n2\n  rank      : 2 (local_rank: 0)\n"
                         "srun: error: n1: task 0: Exited with exit code 1\n"
                         "srun: error: n2: task 1: Exited with exit code 1\n"),
              "filesystem-unwritable on n1");
}

TEST(Printers, AreNotTheLineNumbersOfGrep) {
    for (const auto* prefix : {"", "> ", "    "}) {
        SCOPED_TRACE(prefix);
        const auto ranks_below = [&](const std::string& line) {
            return root_of(fmt::format("{0}{1}\n{0}812: {2}", prefix, line, full_disk)).ranks;
        };
        EXPECT_EQ(ranks_below("40:reading the mesh"), std::vector<int>{});
        EXPECT_EQ(ranks_below("811-reading the mesh"), std::vector<int>{});
        EXPECT_EQ(ranks_below(" 40: reading the mesh"), std::vector{812});
        EXPECT_EQ(ranks_below("64-bit build"), std::vector{812});
        EXPECT_EQ(ranks_below("reading parts 811-815"), std::vector{812});
        EXPECT_EQ(ranks_below("12:30:05 reading the mesh"), std::vector{812});
    }
}

TEST(Printers, MayHaveANameWithNoLetter) {
    EXPECT_EQ(verdict_on(ucx_line("017:7", "ERROR a new one")), "unknown on 017");
    EXPECT_EQ(root_of("[10-0-3-11:04021] Signal: Segmentation fault (11)\n").hosts,
              Strings{"10-0-3-11"});
    for (const auto* other : {"[12:30:05] ", "[02-01-2026-12:30:05] ", "[10.0.0.5:29500] ",
                              "[size:65536] ", "[PID:40210] "})
        EXPECT_EQ(root_of(other + full_disk).hosts, Strings{}) << other;
}

TEST(Printers, SshNamesTheHostWhoseKeyItRefused) {
    for (const std::string reason :
         {"Host key for n2 has changed and you have requested strict checking.\n",
          "No ED25519 host key is known for n2 and you have requested strict checking.\n"}) {
        EXPECT_EQ(verdict_on(reason + "Host key verification failed.\n"),
                  "launcher-unreachable on n2");
    }
}

TEST(Printers, AreCountedOnlyUpToALimitInAGarbledLog) {
    std::string log;
    for (int host = 0; host < 300; ++host)
        log += fmt::format("srun: error: n{}: tasks {}-{}: Segmentation fault\n", host, host * 1000,
                           host * 1000 + 600'000);
    const auto root = root_of(log);
    EXPECT_EQ(root.hosts.size(), 300U);
    EXPECT_EQ(root.ranks.size(), 601'001U);
}

}  // namespace
}  // namespace fabscope::diag
