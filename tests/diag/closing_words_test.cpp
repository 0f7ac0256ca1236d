// Words that end any program's output, and the same words in a job that did not end well.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

const std::string banner = "solver 2.4: 256 cells, 4 ranks\nday 1 mean SST 17.21\n";
const std::string converged = "Converged after 600 iterations.\n";
const std::string refused_ssh = "ssh: connect to host n2 port 22: Connection refused\n";

TEST(ClosingWords, ClearTheErrorsAboveThem) {
    const Strings errors{
        refused_ssh, "job.sh: line 3: /site/env: No such file or directory\n",
        "The table cannot be applied.\n",
        ucx_line("n1:7", "ERROR no usable transports/devices (asked rc on network:eth1)")};
    for (const auto& error : errors) {
        for (const std::string closing :
             {"Converged after 600 iterations.\n", "Loop finished: 300 steps\nBuilds = 0\n",
              "fit complete, model saved\nfit complete, model saved\n",
              "training finished, best loss 0.2\n"}) {
            EXPECT_EQ(verdict_on(fmt::format("{}{}{}", error, banner, closing)), "none") << error;
            EXPECT_NE(verdict_on(fmt::format("{}{}{}", banner, closing, error)), "none") << error;
        }
    }
}

TEST(ClosingWords, AreNotAStepsAScriptsOrAReportersWords) {
    constexpr std::array rests{"Converged after 9 iterations.\nConverged after 12 iterations.\n",
                               "Not converged after 600 iterations.\n",
                               "Finished 0 steps\n",
                               "Completed 500 steps out of 100000\n",
                               "SCF converged in 12 iterations\n",
                               "Job finished\nDone\n",
                               "It hangs at the end of the run.\n",
                               "$ mpirun -n 1 ./solver\nConverged after 600 iterations.\n"};
    for (const auto* rest : rests)
        EXPECT_EQ(root_of(fmt::format("{}{}{}", refused_ssh, banner, rest)).id,
                  "launcher-unreachable")
            << rest;
}

TEST(ClosingWords, CloseTheRunWhoseCommandStandsAboveItsError) {
    for (const std::string command :
         {"[kim@login1 run]$ cat job.out\n", "+ mpirun -n 4 ./solver\n"}) {
        const auto run = banner + converged + "[kim@login1 run]$\n";
        for (const std::string& error : {refused_ssh, std::string("could not open the cache\n")}) {
            EXPECT_EQ(verdict_on(fmt::format("{}{}{}", command, error, run)), "none") << command;
            EXPECT_NE(verdict_on(fmt::format("{}{}{}", error, command, run)), "none") << command;
        }
    }
}

TEST(ClosingWords, NeedWorkBelowTheError) {
    EXPECT_EQ(root_of(banner + refused_ssh + converged).id, "launcher-unreachable");
    EXPECT_EQ(root_of(refused_ssh + "Run time 0.52\n" + converged).id, "launcher-unreachable");
}

TEST(ClosingWords, OfAScriptOrAPartClearOnlyAnErrorOfTheSetUp) {
    for (const auto* end : {" END OF MODEL RUN\n", "Completed 100 steps\n"}) {
        const auto rest = banner + end;
        EXPECT_EQ(verdict_on(refused_ssh + rest), "none") << end;
        EXPECT_EQ(verdict_on("ERROR: no mesh\n" + rest), "unknown") << end;
        EXPECT_EQ(verdict_on(ucx_line("n1:7", "ERROR a new one") + rest), "unknown on n1") << end;
    }
    const auto rest = banner + "fit complete, model saved\n";
    EXPECT_EQ(verdict_on("ERROR: no cache\n" + rest), "none");
    EXPECT_EQ(verdict_on("write: No space left on device\n" + rest), "filesystem-unwritable");
}

TEST(ClosingWords, ClearNothingInAJobThatEndedBadly) {
    const auto run = "ERROR: no mesh\n" + banner + "fit complete, model saved\n";
    EXPECT_EQ(verdict_on(run + "srun: error: n1: task 0: Exited with exit code 2\n"), "unknown");
    EXPECT_EQ(verdict_on("FATAL: flux is negative\n" + run), "unknown");
    EXPECT_EQ(verdict_on_two_files("could not write out.h5\n", banner + converged), "unknown");
}

TEST(ClosingWords, ClearALaterErrorThatItsPrinterGoesOnFrom) {
    for (const std::string error : {"curl: (7) Failed to connect to n1 port 9091\n",
                                    "rng.c:1:59: runtime error: signed integer overflow\n",
                                    "scancel: error: Kill job error on job id 7\n"}) {
        EXPECT_EQ(verdict_on(fmt::format("{}{}{}", banner, converged, error)), "none") << error;
        EXPECT_EQ(verdict_on(banner + error), "unknown") << error;
    }
    EXPECT_EQ(verdict_on(banner + converged + "mv: cannot stat 'a': No such file or directory\n"),
              "unknown");
}

TEST(ClosingWords, AreReadThroughTheTagsOfEachPiece) {
    const std::string error = "[0] ERROR: no viewer is listening\n";
    const std::string work = "[0] r[0] esidual = [0] 0[0] .[0] 4[0] 1[0] 3[0] 5[0] 8\n";
    EXPECT_EQ(verdict_on(error + work + "[0] f[0] it complete, m[0] odel saved\n"), "none");
    EXPECT_EQ(verdict_on(error + work), "unknown");
    EXPECT_EQ(verdict_on(work + "[0] c[0] ould n[0] ot open the mesh\n"), "unknown");
}

TEST(ClosingWords, ThatAScriptMayEchoDoNotClearItsFailedCommand) {
    const auto run = banner + "job.sh: line 5: cd: stage2: No such file or directory\n";
    for (const std::string echo :
         {"Training finished\n", "Done in 3.2 s\n", "{\"status\": \"finished\"}\n"})
        EXPECT_EQ(verdict_on(run + echo), "unknown") << echo;
}

TEST(ClosingWords, ThatSayMoreAreNotHiddenByLaterOnes) {
    const auto run = "ERROR: no cache\n" + banner;
    for (const std::string last : {"Done in 12.5 s\n", "Training finished\n", "End\n"}) {
        EXPECT_EQ(verdict_on(fmt::format("{}fit complete, model saved\n{}", run, last)), "none")
            << last;
        EXPECT_EQ(verdict_on(run + last), "unknown") << last;
    }
}

}  // namespace
}  // namespace fabscope::diag
