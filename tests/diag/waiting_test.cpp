// Logs that end while a rank still waits, and those that go on.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

const std::string one_retry =
    "n1:7:9 [0] NCCL INFO socketPollConnect: connect returned No route to host, retrying (9/34)\n";
const std::string still_connecting = one_retry + one_retry;

TEST(Waiting, IsALikelyCauseAsALogsLastLine) {
    const auto root = root_of(still_connecting + "\n");
    EXPECT_EQ(root.id, "tcp-connect-failed");
    EXPECT_EQ(root.confidence, Confidence::likely);
    EXPECT_EQ(root.evidence.at(0).line, 1U);
    EXPECT_THAT(root.summary, ::testing::HasSubstr("No route to host"));
    EXPECT_EQ(verdict_on(steps(50) + "Missing ranks:\n3: [allreduce.noname.7]\n"),
              "collective-timeout");
}

TEST(Waiting, IsSeenAboveAReportersRemarksAndAPrompt) {
    EXPECT_EQ(root_of("It hangs:\n```text\n" + still_connecting + "```\nRocky 8.8, 2.45 GHz\n").id,
              "tcp-connect-failed");
    for (const auto* prompt : {"^C\n[kim@login1 run]$ \n", "(base) kim@n1:~/run$\n", "$\n"})
        EXPECT_EQ(root_of(still_connecting + prompt).id, "tcp-connect-failed") << prompt;
    EXPECT_EQ(root_of("```\nmpirun ./solver\n```\n" + still_connecting).id, "tcp-connect-failed");
}

TEST(Waiting, FollowsATimeoutThatUcxDrops) {
    const auto dropped_on = [](std::string_view lane) {
        return ucx_line("n1:7",
                        fmt::format("DIAG  ep 0x7f40: error 'Endpoint timeout' on {} will not "
                                    "be handled since no error callback is installed",
                                    lane));
    };
    EXPECT_EQ(root_of(steps(5) + dropped_on("tcp/eth0")).id, "tcp-connect-failed");
    EXPECT_EQ(root_of(steps(5) + dropped_on("rc_mlx5/mlx5_0:1")).id, "rdma-peer-unreachable");
    EXPECT_EQ(verdict_on(dropped_on("tcp/eth0") + steps(5)), "none");
    EXPECT_EQ(verdict_on_two_files(dropped_on("tcp/eth0"), "srun: error: n2: task 1: Killed\n"),
              "out-of-memory-kill on n2");
    EXPECT_EQ(verdict_on_two_files(dropped_on("tcp/eth0"), "ERROR: no mesh\n"), "unknown");
    EXPECT_EQ(verdict_on("Total wall time: 0:00:01\n" + dropped_on("tcp/eth0")), "none");
}

TEST(Waiting, IsNothingIfTheJobWentOn) {
    EXPECT_EQ(verdict_on(one_retry), "none");
    EXPECT_EQ(verdict_on(still_connecting + "connected\n"), "none");
    EXPECT_EQ(verdict_on_two_files(still_connecting, steps(50)), "none");
}

TEST(Waiting, YieldsToAnyOtherError) {
    const std::string killed = "srun: error: n2: task 1: Killed\n";
    EXPECT_EQ(verdict_on_two_files(still_connecting, killed), "out-of-memory-kill on n2");
    EXPECT_EQ(verdict_on_two_files(killed, still_connecting), "out-of-memory-kill on n2");
    EXPECT_EQ(verdict_on_two_files(still_connecting, "ERROR: cannot read the mesh\n"), "unknown");
    EXPECT_EQ(verdict_on_two_files(still_connecting, "Segmentation fault (core dumped)\n"),
              "application-crash");
}

}  // namespace
}  // namespace fabscope::diag
