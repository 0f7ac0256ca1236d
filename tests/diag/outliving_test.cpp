// Which errors a job outlived, and which only seem so.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "diag/explain.hpp"
#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

TEST(Outliving, AnErrorThatWorkFollowsIsAWarning) {
    for (const auto& error : {ucx_line("n1:7", "ERROR Invalid gid[0] on mlx5_1:1"),
                              std::string("a/1.log: No such file or directory\n")}) {
        for (const int count : {50, 30'000}) {
            const auto explanation = explained(error + steps(count));
            EXPECT_EQ(verdict_of(explanation), "none") << error;
            EXPECT_EQ(explanation.findings.at(0).severity, Severity::warning);
        }
        EXPECT_NE(verdict_on(steps(1) + error + steps(10)), "none");
        EXPECT_NE(verdict_on(steps(30'000) + error), "none");
        EXPECT_NE(verdict_on(fmt::format("{0}{1}{0}", error, steps(30'000))), "none");
    }
}

TEST(Outliving, WorkThatOnlyBeginsAfterAnErrorNeedNotBeLong) {
    const std::string table =
        "# Size  Latency (us)\n1     1.52\n2     1.53\n4     1.5\n8     1.61\n";
    for (const auto& error :
         {ucx_line("n1:7", "ERROR ibv_create_cq(cqe=4096) failed: Cannot allocate memory"),
          std::string("job.sh: line 34: ehco: command not found\n"),
          std::string(
              "libextra.so: cannot open shared object file: No such file or directory\n")}) {
        EXPECT_EQ(verdict_on(error + table), "none") << error;
        EXPECT_EQ(verdict_on(error + steps(4)), "none") << error;
        EXPECT_NE(verdict_on(error + steps(3)), "none") << error;
        EXPECT_NE(verdict_on(table + error), "none") << error;
        EXPECT_NE(verdict_on(error + table + "srun: Job step aborted\n"), "none") << error;
    }
}

TEST(Outliving, StepsWithinOneEpochShowWork) {
    for (const std::string separator : {", ", " | ", " - ", ": ", "] ["}) {
        std::string log =
            "n1:7:7 [0] init.cc:1 NCCL WARN Duplicate GPU detected : rank 0 and rank 1\n";
        EXPECT_EQ(root_of(log).id, "gpu-shared-by-ranks");
        for (int step = 1; step <= 4; ++step)
            log += fmt::format("Epoch 1{}step {}\n", separator, step);
        EXPECT_EQ(verdict_on(log), "none") << separator;
    }
}

TEST(Outliving, AProgressBarShowsWork) {
    std::string bar;
    for (int done = 1; done <= 50; ++done)
        bar += fmt::format("\r{0}%|# | {0}/100 [00:05<01:10]", done);
    EXPECT_EQ(verdict_on("ERROR: no such module\n" + bar + "\n"), "none");
    EXPECT_EQ(verdict_on(bar + "\nERROR: no such module\n"), "unknown");
}

TEST(Outliving, ALineWhoseRuleDoesNotApplyProvesNoAbort) {
    const std::string log = "ERROR: no such module\n[INFO] ResidualError: 2.5 ms\nJOB DONE\n";
    EXPECT_EQ(verdict_on(log), "none");
    EXPECT_NE(verdict_on("Traceback (most recent call last):\nValueError: no mesh\n" + log),
              "none");
}

TEST(Outliving, AProgramsLastErrorMayStandAboveItsBufferedSteps) {
    EXPECT_EQ(verdict_on("ERROR: solver diverged\n" + steps(12)), "unknown");
    EXPECT_EQ(verdict_on("CUDA error: out of memory\n" + steps(12)), "device-out-of-memory");
}

TEST(Outliving, SettingsAreNoStart) {
    EXPECT_NE(verdict_on(ucx_line("n1:7", "ERROR Invalid gid[0] on mlx5_1:1") +
                         "epochs: 90\nbatch: 32\niters: 7\nmax_steps: 100\nwarmup_steps: 5\n"
                         "save_steps: 10\neval_steps: 20\n"),
              "none");
}

TEST(Outliving, SettingsBeforeAnErrorAreNoWork) {
    const std::string error = "n1:7:7 [0] init.cc:1 NCCL WARN a query failed\n";
    EXPECT_EQ(verdict_on("epochs=1,\nmax_steps=20)\n" + error + steps(4)), "none");
    EXPECT_EQ(verdict_on("step 0 loss 0.5\n" + error + steps(4)), "unknown on n1");
    EXPECT_EQ(verdict_on("epoch 1\nepoch 2\n" + error + steps(4)), "unknown on n1");
}

TEST(Outliving, AnAbnormalTerminationIsNoFinish) {
    EXPECT_EQ(verdict_on("ERROR: no such module\n NORMAL TERMINATION\n"), "none");
    EXPECT_EQ(verdict_on("ERROR: no such module\n ABNORMAL TERMINATION\n"), "unknown");
}

TEST(Outliving, SomeErrorsAreOnlyTheAftermathOfAFinish) {
    for (const std::string error :
         {"job.sh: line 8: --seed: command not found\n",
          "[W501 10:00:00.5 TCPStore.cpp:125] recvValue failed: failed to recv, got 0 bytes\n"}) {
        EXPECT_EQ(verdict_on("JOB DONE\n" + error), "none") << error;
        EXPECT_NE(verdict_on(steps(10) + error), "none") << error;
    }
}

TEST(Outliving, NcclsWarningOfAFailedTransferEndsAJob) {
    for (const auto* words :
         {"[Service thread] Error encountered progressing operation=Connect, res=3",
          "[Proxy Service] Poll failed: Bad address", "NET/OFI Request 0x1 completed with error",
          "NET/IB : Got async event : local work queue catastrophic error",
          "NET/IB : async fatal event on QP"}) {
        const auto error = fmt::format("n1:7:9 [0] net.cc:1 NCCL WARN {}\n", words);
        EXPECT_EQ(verdict_on(steps(50) + error), "unknown on n1") << words;
        EXPECT_EQ(verdict_on(error + steps(5)), "unknown on n1") << words;
    }
}

TEST(Outliving, RoundsTrialsAndKerasBarsShowWork) {
    for (const auto* form :
         {"[ROUND {}]\n", "Trial {} is over\n", "\r{}/90 [=====>......] - ETA: 9s"}) {
        std::string log = "ERROR: no cache\n";
        for (int count = 1; count <= 50; ++count) log += fmt::format(fmt::runtime(form), count);
        EXPECT_EQ(verdict_on(log), "none") << form;
    }
}

TEST(Outliving, WhatAJobScriptEchoesIsNoFinish) {
    for (const std::string echo :
         {"Training finished at Mon", "Simulation complete.", "Finished : Mon",
          "End of the simulation", "Normal end of execution."})
        EXPECT_EQ(verdict_on("ERROR: loss is NaN\n" + echo + "\n"), "unknown") << echo;
}

TEST(Outliving, ADaemonCanAlsoEndAJob) {
    for (const std::string error :
         {"slurmstepd: error: *** JOB 42 STEPD TERMINATED ON n1 AT 2020-01-01T00:00:00 ***\n",
          "slurmstepd: error: pyxis: container start failed with error code: 1\n",
          "n1:7:9 [0] proxy.cc:1 NCCL WARN [Proxy Service 0] Failed to execute operation Connect\n",
          "W0102 10:00:00.5 7 api.py:7] Received Signals.SIGTERM death signal, shutting down\n",
          "[n1:7] PMIX ERROR: OUT-OF-RESOURCE in file dstore_segment.c at line 207\n",
          "W0102 10:00:00.5 7 spawn.py:7] Terminating process 8 via signal SIGTERM\n",
          "initialization error: Failed to initialize NVML: Unknown Error\n"}) {
        EXPECT_NE(verdict_on(steps(50) + error), "none") << error;
    }
}

TEST(Outliving, TorchrunsSigtermIsACauseOnlyIfNothingElseFailed) {
    const std::string ended =
        "W0102 10:00:00.5 7 api.py:7] Received Signals.SIGTERM death signal, shutting down\n"
        "Traceback (most recent call last):\n  File \"api.py\", line 7, in run\n"
        "api.SignalException: Process 7 got signal: 15\n";
    EXPECT_EQ(verdict_on(steps(50) + ended), "job-cancelled");
    for (const std::string other : {"ERROR: no mesh\n", "failed (exitcode: 1) local_rank: 0\n",
                                    "srun: error: n2: task 1: Exited with exit code 1\n"}) {
        EXPECT_EQ(root_of(other + ended).id, "unknown") << other;
    }
    EXPECT_EQ(root_of("Segmentation fault (core dumped)\n" + ended).id, "application-crash");
    EXPECT_EQ(root_of("*** JOB 7 ON n1 CANCELLED AT 10:00 DUE TO TIME LIMIT ***\n" + ended).id,
              "time-limit");
}

TEST(Outliving, ADaemonsErrorExcusesNoLineBesideIt) {
    const auto box = std::string(74, '-') + "\nsolver: could not open the mesh\n";
    EXPECT_NE(verdict_on(steps(50) + box + "[n1:7] PMIX ERROR: NO-PERMISSIONS in file a.c\n"),
              "none");
}

TEST(Outliving, ADaemonsErrorMayFollowTheWork) {
    for (const std::string error :
         {"[n1:7] PMIX ERROR: NO-PERMISSIONS in file dstore_base.c at line 238\n",
          "slurmstepd: error: task/cgroup: unable to set taskset\n",
          "n1:7:9 [0] proxy.cc:1 NCCL WARN [Proxy Service 0] Failed to execute operation Close\n",
          "n1:7:9 [0] proxy.cc:1 NCCL WARN [Service thread] Accept failed Success\n"}) {
        EXPECT_EQ(verdict_on(steps(50) + error), "none") << error;
        EXPECT_EQ(verdict_on("JOB DONE\n" + error), "none") << error;
        EXPECT_EQ(root_of(error).id, "unknown") << error;
        EXPECT_EQ(root_of(steps(50) + error + "srun: Job step aborted\n").id, "unknown") << error;
        EXPECT_EQ(root_of(steps(50) + "ERROR: no mesh\n" + error).id, "unknown") << error;
    }
}

TEST(Outliving, WorkBeforeADaemonsErrorCountsWhereverABlockEnds) {
    const std::string error = "[n1:7] PMIX ERROR: NO-PERMISSIONS in file dstore_base.c at line 2\n";
    const auto remark = std::string(500, '-') + "\n";
    std::string work;
    for (int step = 1; work.size() < 270'000; ++step) {
        work += fmt::format("step {}\n{}", step, remark);
        if (step % 10 != 0 || step < 50) continue;
        EXPECT_EQ(verdict_on(work + error), "none") << step;
    }
}

TEST(Outliving, APeerMayHangUpBeforeTheFinishButNotInsteadOfIt) {
    const auto reset = ucx_line("n1:7", "ERROR recv(fd=31) failed: Connection reset by peer");
    EXPECT_EQ(verdict_on(steps(50) + reset + "JOB DONE\n"), "none");
    EXPECT_EQ(root_of(steps(50) + reset).id, "peer-died");
}

TEST(Outliving, LinesThatShowNoWorkProveNothing) {
    std::string same_step;
    std::string retries;
    for (int index = 0; index < 500; ++index) {
        same_step += fmt::format("{0}: step 7 loss 0.{0}\n", index);
        retries += fmt::format("waiting for rank 3, iteration {}\n", index);
    }
    EXPECT_EQ(verdict_on("ERROR: no mesh\n" + same_step), "unknown");
    EXPECT_EQ(verdict_on("ERROR: no mesh\n" + retries), "unknown");
    EXPECT_EQ(verdict_of(explain_texts(
                  {{"a.log", "ERROR: no mesh\n"}, {"b.log", "ERROR: no cache\n" + steps(500)}})),
              "unknown");
}

TEST(Outliving, AnySignOfABadEndKeepsTheFailure) {
    const std::string error = "ERROR: no mesh\n";
    EXPECT_EQ(verdict_on(error + steps(500) + "srun: Job step aborted\n"), "unknown");
    EXPECT_EQ(verdict_on(error + steps(500) + "could not go on\n"), "unknown");
    EXPECT_EQ(verdict_on("FATAL: no mesh\n" + steps(500)), "unknown");
    EXPECT_EQ(verdict_on("Segmentation fault (core dumped)\n" + steps(500)), "application-crash");
    EXPECT_EQ(verdict_on(steps(500) + "CUDA out of memory\n" + steps(500)), "device-out-of-memory");
}

TEST(Outliving, LsfsExitLineIsABadEnd) {
    EXPECT_EQ(verdict_on(module_error + greetings + "Exited with exit code 1.\n"), "unknown");
    EXPECT_EQ(verdict_on("Exited with exit code 1.\n" + steps(50)), "unknown");
}

TEST(Outliving, AFinishThatIsDeniedOrEchoedClearsNoProgramsError) {
    for (const std::string line :
         {"The run has not completed successfully\n", "0 of 4 runs completed successfully\n",
          "Job 4711 completed successfully\n"}) {
        EXPECT_EQ(verdict_on("ERROR: no mesh\n" + line), "unknown") << line;
    }
    EXPECT_EQ(verdict_on("ERROR: no cache\n10 of 10 runs completed successfully\n"), "none");
    EXPECT_EQ(verdict_on(module_error + "Job 4711 completed successfully\n"), "none");
}

}  // namespace
}  // namespace fabscope::diag
