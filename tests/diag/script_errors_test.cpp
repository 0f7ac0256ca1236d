// Errors that a job script or a library goes on from, and the output that clears them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "diag/explain.hpp"
#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

using ::testing::HasSubstr;

TEST(ScriptErrors, AnyOutputClearsAnErrorThatItsPrinterGoesOnFrom) {
    std::string preamble = greetings;
    for (int gpu = 0; gpu < 8; ++gpu) {
        preamble += fmt::format("|  {0}  A100  30C  0MiB / 40960MiB |\nLOCAL_RANK={0}\n", gpu);
        preamble += "open files   (-n) 1024\n";
    }
    for (const std::string error :
         {module_error.c_str(), "job.sh: line 4: conda: command not found\n",
          "cp: cannot stat 'notes.txt': No such file or directory\n",
          "librdmacm: Fatal: no RDMA devices found\n"}) {
        const auto explanation = explained(error + greetings);
        EXPECT_EQ(verdict_of(explanation), "none") << error;
        EXPECT_EQ(explanation.findings.at(0).severity, Severity::warning) << error;
        EXPECT_NE(verdict_on(error), "none") << error;
        EXPECT_NE(verdict_on(steps(60) + error), "none") << error;
        EXPECT_NE(verdict_on(error + greetings + "srun: Job step aborted\n"), "none") << error;
        EXPECT_EQ(verdict_of(explain_texts({{"j.err", error}, {"j.out", steps(50)}})), "none");
        EXPECT_NE(verdict_of(explain_texts({{"j.err", error}, {"j.out", preamble}})), "none");
    }
}

TEST(ScriptErrors, AnErrorThatTheProgramRanAfterDoesNotHideHowTheJobEnded) {
    const std::string error = "job.sh: line 3: module: command not found\n";
    const std::string no_results = "cp: cannot stat 'out.nc': No such file or directory\n";
    const std::string cancelled =
        "slurmstepd: error: *** STEP 1.0 ON n1 CANCELLED AT 2025-03-04T10:00:00 ***\n"
        "srun: error: n1: tasks 0-1: Terminated\nsrun: Force Terminated StepId=1.0\n";
    EXPECT_EQ(root_of(error + steps(5) + cancelled + no_results).id, "job-cancelled");
    EXPECT_EQ(verdict_on_two_files(error + cancelled, steps(5)), "job-cancelled");
    EXPECT_EQ(root_of(error + cancelled).id, "unknown");

    const std::string own = "ERROR: lost atoms\nsrun: error: n1: task 0: Exited with exit code 1\n";
    EXPECT_THAT(root_of(error + steps(5) + own).evidence.at(0).text, HasSubstr("lost atoms"));
    EXPECT_THAT(root_of(error + own).evidence.at(0).text, HasSubstr("module"));
    const std::string bare = "srun: error: n1: task 0: Exited with exit code 1\n";
    EXPECT_THAT(root_of(error + steps(5) + bare).evidence.at(0).text, HasSubstr("module"));
}

TEST(ScriptErrors, AMissingToolThatOnlyReportsOnTheJobIsNoFailure) {
    const std::string error = "job.sh: line 9: seff: command not found\n";
    EXPECT_EQ(verdict_on("Solved in 0.482913 seconds\n" + error), "none");
    EXPECT_EQ(verdict_on(error), "unknown");
}

TEST(ScriptErrors, AMissingLauncherIsKnownUnderItsStacksSuffix) {
    for (const std::string line : {"job.sh: line 7: mpiexec.hydra: command not found\n",
                                   "job.sh: line 7: /opt/bin/prterun: No such file or directory\n",
                                   "job.sh:7: command not found: mpirun.openmpi\n"}) {
        EXPECT_EQ(root_of(line).id, "executable-not-found") << line;
    }
}

TEST(ScriptErrors, OneLineThatOnlyAProgramPrintsIsOutputEnough) {
    for (const std::string line :
         {"Solved in 0.482913 seconds\n", "train.py:7: UserWarning: few workers\n",
          "INFO:root:reading the mesh\n", " 7%|#  | 7/100 [00:05<01:10]\n"}) {
        EXPECT_EQ(verdict_on(module_error + line), "none") << line;
        EXPECT_EQ(verdict_on_two_files(module_error, line), "none") << line;
        EXPECT_EQ(verdict_on(line + module_error), "unknown") << line;
    }
    for (const std::string line :
         {"Tolerance is 0.0001\n", "Clock 1700000000.123456789\n", "Driver 535.1045.03\n",
          "At 10:00:00.123456\n", " 0%|   | 0/100 [00:00<?]\n"}) {
        EXPECT_EQ(verdict_on(module_error + line), "unknown") << line;
    }
}

TEST(ScriptErrors, AScriptsSettingsInAnotherFileAreNoRun) {
    std::string settings;
    std::string ranks;
    for (const auto* name :
         {"Rows", "Columns", "Layers", "Ranks", "Threads", "Seed", "Order", "Halo"})
        settings += fmt::format("{} = 16\n", name);
    for (int rank = 0; rank < 8; ++rank) ranks += fmt::format("Hello from rank {} of 8\n", rank);
    const std::string error = "job.sh: line 4: conda: command not found\n";
    EXPECT_EQ(verdict_on_two_files(error, settings), "unknown");
    EXPECT_EQ(verdict_on_two_files(error, settings + ranks), "none");
}

TEST(ScriptErrors, AMissingResultStandsUnlessTheJobIsSeenToGoOnOrFinish) {
    const std::string error = "mv: cannot stat 'result.h5': No such file or directory\n";
    EXPECT_EQ(verdict_on_two_files(error, steps(50)), "unknown");
    EXPECT_EQ(verdict_on_two_files(error, steps(50) + "JOB DONE\n"), "none");
    EXPECT_EQ(verdict_on(error + greetings), "none");
}

TEST(ScriptErrors, SlurmstepdIsKnownByItsTimeInPlaceOfItsName) {
    for (const std::string prefix : {"slurmstepd: error: ", "[2026-01-02T03:04:05.678] error: "}) {
        const auto said = [&](std::string_view words) {
            return fmt::format("{}{}\n", prefix, words);
        };
        EXPECT_EQ(verdict_on(said("TaskEpilog failed status=1")), "none");
        EXPECT_EQ(verdict_on(said("Cannot read job's oom_kill counter from memory.events")),
                  "none");
        EXPECT_EQ(verdict_on(greetings + said("unable to lock cgroup step_0")), "none");
        EXPECT_EQ(verdict_on(said("_new_plugin: no such device") + greetings), "none");
        EXPECT_EQ(verdict_on_two_files(said("get_exit_code task 0 died by signal: 9"), greetings),
                  "unknown");
        EXPECT_EQ(verdict_on(greetings + said("Detected 1 oom_kill event in StepId=7.0.")),
                  "out-of-memory-kill");
    }
}

TEST(ScriptErrors, AProgramsOwnErrorBehindATimeIsNotSlurms) {
    EXPECT_EQ(
        verdict_on_two_files("[2026-01-02T03:04:05.678] error: matrix is singular\n", steps(5)),
        "unknown");
}

TEST(ScriptErrors, SlurmGoesOnFromWhatItCannotSetUpOrTidy) {
    const std::string unheard_of = "slurmstepd: error: new_plugin: no such device\n";
    EXPECT_EQ(verdict_on(unheard_of + greetings), "none");
    EXPECT_EQ(verdict_on(greetings + unheard_of), "unknown");
    EXPECT_EQ(verdict_on_two_files(unheard_of, greetings), "none");
    EXPECT_EQ(verdict_on(unheard_of + "Energy used 0.01 kWh\nBilled 0.21 SU\n"), "unknown");
    EXPECT_EQ(verdict_on("slurmstepd: error: new_plugin: killing the job\n" + greetings),
              "unknown");
    EXPECT_EQ(verdict_on(greetings + "slurmstepd: error: TaskEpilog failed status=1\n"), "none");
    const std::string limit = "slurmstepd: error: Can't propagate RLIMIT_MEMLOCK of unlimited\n";
    EXPECT_EQ(verdict_on(limit), "none");
    EXPECT_EQ(root_of(limit + ucx_line("n1:7", "ERROR ibv_reg_mr(length=8) failed: No memory")).id,
              "memlock-limit");
}

TEST(ScriptErrors, AnSshThatStepsFollowWasNotTheLaunchers) {
    const std::string error = "ssh: connect to host n2 port 22: Connection refused\n";
    EXPECT_EQ(verdict_on(error + steps(4)), "none");
    EXPECT_EQ(verdict_on(error + greetings), "launcher-unreachable on n2");
    EXPECT_EQ(verdict_on(error + "Job finished successfully\n"), "launcher-unreachable on n2");
    EXPECT_EQ(verdict_on_two_files(error, steps(10)), "launcher-unreachable on n2");
}

TEST(ScriptErrors, AMailsSignatureIsNoOutput) {
    const std::string signature =
        "Ann Example\nRoom 214, Building 7\n12 Park Road, Box 3\nFloor 2\n";
    const auto survived = module_error + greetings;
    for (const std::string farewell : {"-- \n", "Best regards,\n", "> Thanks in advance!\n"}) {
        const auto closing = farewell + signature;
        EXPECT_EQ(verdict_on(module_error + closing), "unknown") << farewell;
        EXPECT_EQ(verdict_on(survived + closing), "none") << farewell;
    }
}

TEST(ScriptErrors, TensorFlowGoesOnWithoutAGpu) {
    for (const auto* status : {"UNKNOWN ERROR (303)", "CUDA_ERROR_NO_DEVICE"}) {
        const auto error = fmt::format(
            "2024-01-01 10:00:00.1: E cuda_driver.cc:318] failed call to cuInit: {}\n"
            "2024-01-01 10:00:00.2: I cuda_diagnostics.cc:169] retrieving information for n1\n"
            "2024-01-01 10:00:00.3: I cuda_diagnostics.cc:176] hostname: n1\n",
            status);
        EXPECT_EQ(verdict_on(error + greetings), "none") << status;
        EXPECT_EQ(root_of(error).id, "gpu-driver-unusable") << status;
        EXPECT_EQ(root_of(error + greetings + "srun: Job step aborted\n").id, "gpu-driver-unusable")
            << status;
    }
}

TEST(ScriptErrors, AnAccountOrAReportersProseIsNoOutput) {
    for (const std::string rest :
         {"Job ID: 4711\nCores per node: 8\nCPU Efficiency: 0.00%\nMemory Utilized: 1.2 MB\n",
          "real 0m0.003s\nuser 0m0.001s\nDone on Mon Jan  1 10:00:00 UTC 2024\n",
          "Max Processes :  4\nMax Threads :  5\nRun time :  2 sec.\nTurnaround time :  3 sec.\n",
          "Running on 4 nodes\nFinished with code 1\nElapsed: 0 seconds\n",
          "run.out:4:done\nrun.out:5:bye\n",
          "I ran it on 2 nodes.\nDoes it need gcc 9?\nThanks\n"}) {
        EXPECT_EQ(verdict_on(module_error + rest), "unknown") << rest;
    }
}

TEST(ScriptErrors, AScriptsHarmlessErrorIsNotQuotedInPlaceOfTheProgramsOwn) {
    for (const std::string remark : {"mkdir: cannot create directory 'out': File exists\n",
                                     "job.sh: line 3: ulimit: stack size: cannot modify limit\n"}) {
        EXPECT_EQ(verdict_on(remark), "none");
        EXPECT_THAT(root_of(remark + "ERROR: flux is negative\n").evidence.at(0).text,
                    HasSubstr("flux"));
    }
}

TEST(ScriptErrors, AScriptsErrorDoesNotHelpToClearAnEarlierOne) {
    EXPECT_THAT(root_of("ERROR: solver diverged\n" + steps(60) +
                        "cp: cannot stat 'final.h5': No such file or directory\n")
                    .evidence.at(0)
                    .text,
                HasSubstr("diverged"));
}

TEST(ScriptErrors, AScriptsHarmlessErrorDoesNotKeepAnotherStanding) {
    EXPECT_EQ(
        verdict_on(module_error + "rm: cannot remove 'a': No such file or directory\n" + greetings),
        "none");
}

TEST(ScriptErrors, AScriptMayStumbleAfterTheFinish) {
    const std::string error = "job.sh: line 15: apt-get: command not found\n";
    const std::string finished = "JOB DONE\n" + error;
    EXPECT_EQ(verdict_on(finished), "none");
    EXPECT_EQ(verdict_of(explain_texts({{"j.err", error}, {"j.out", "JOB DONE\n"}})), "none");
    EXPECT_EQ(verdict_on(finished + "job.sh: line 16: ./solver: No such file or directory\n"),
              "unknown");
    EXPECT_EQ(verdict_on(finished + "srun: Job step aborted\n"), "unknown");
}

TEST(ScriptErrors, ACarriageReturnStopsAScriptOnlyOnSomeLines) {
    for (const std::string blank : {"job.sh: line 2: \r: command not found\n",
                                    "job.sh: line 2: $'\\r': command not found\n"}) {
        const auto explanation = explained(greetings + blank);
        EXPECT_EQ(verdict_of(explanation), "none") << blank;
        EXPECT_EQ(explanation.findings.at(0).id, "script-has-dos-line-ends") << blank;
        EXPECT_EQ(
            root_of(blank + "job.sh: line 4: syntax error near unexpected token `$'do\\r''\n").id,
            "script-has-dos-line-ends");
        EXPECT_THAT(root_of(blank + "ERROR: no mesh\n").evidence.at(0).text, HasSubstr("mesh"));
    }
}

TEST(ScriptErrors, ACarriageReturnInAProgramsNameKeepsItFromRunning) {
    for (const auto* log :
         {"job.sh: line 3: $'solver\\r': command not found\n",
          "python3: can't open file '/home/a/fit.py\\r': [Errno 2] No such file or directory\n",
          "job.sh: line 2: $'\\r': command not found\n"
          "job.sh: line 3: ./solver\r: No such file or directory\n"}) {
        EXPECT_EQ(verdict_on(log), "script-has-dos-line-ends") << log;
        EXPECT_EQ(verdict_on(log + steps(60)), "none") << log;
    }
    EXPECT_EQ(verdict_on(": No such file or directory\n"), "unknown");
}

TEST(ScriptErrors, AnEmptyCommandIsNoCarriageReturn) {
    EXPECT_EQ(verdict_on("job.sh: line 2: : command not found\n"), "unknown");
}

TEST(ScriptErrors, ALineThatSaysHowItsPrinterGoesOnIsClearedByOutput) {
    for (const std::string error :
         {"ERROR: no cache was found, using defaults\n", "Error: no cuDNN. Falling back to CPU\n",
          "[ERROR] a.png is damaged - skipping\n"}) {
        EXPECT_EQ(verdict_on(error + greetings), "none") << error;
        EXPECT_EQ(verdict_on(error), "unknown") << error;
    }
    for (const std::string error :
         {"ERROR: no mesh, skipping the run\n", "ERROR: no mesh, not continuing\n",
          "Error: load a mesh before continuing\n", "ERROR: failed while falling back\n"}) {
        EXPECT_EQ(verdict_on(error + greetings), "unknown") << error;
    }
}

TEST(ScriptErrors, AMistypedLineOfAScriptIsNotItsProgram) {
    for (const auto* word : {"SBATCH", "Export", "4711", "=", "sudo", "OMP_NUM_THREADS"}) {
        const auto error = fmt::format("job.sh: line 3: {}: command not found\n", word);
        EXPECT_EQ(verdict_on_two_files(error, steps(10)), "none") << word;
        EXPECT_EQ(verdict_on(error), "unknown") << word;
    }
}

TEST(ScriptErrors, PipsOwnLinesDoNotClearItsError) {
    const std::string error = "ERROR: No matching distribution found for solver\n";
    EXPECT_EQ(verdict_on(error + "Downloading a-1.whl (17 MB)\nDownloading b-2.whl (3 MB)\n"),
              "unknown");
    EXPECT_EQ(verdict_on(error + greetings), "none");
}

TEST(ScriptErrors, AScriptsErrorIsQuotedFirstWhereAnotherStands) {
    const auto root = root_of(
        "job.sh: line 5: cd: run7: No such file or directory\n"
        "job.sh: line 6: ./solver: No such file or directory\n" +
        greetings);
    EXPECT_THAT(root.evidence.at(0).text, HasSubstr("cd: run7"));
    for (const std::string error : {"job.sh: line 6: python3: command not found\n",
                                    "job.sh: line 6: ./train-ml: command not found\n",
                                    "job.sh: line 6: ./run_setup.sh: No such file or directory\n",
                                    "mkdir: cannot create directory 'a': Disk quota exceeded\n",
                                    "wandb: ERROR Run x errored: ValueError('bad shape')\n"}) {
        EXPECT_NE(verdict_on(error + greetings + steps(4)), "none") << error;
    }
}

TEST(ScriptErrors, AMissingProgramStandsInAnyShellsWords) {
    for (const std::string error :
         {"job.sh: 6: ./solver: not found\n", "job.sh:6: no such file or directory: ./solver\n",
          "job.sh: line 6: ./solver: Is a directory\n",
          "job.sh: line 6: ./solver: cannot execute binary file: Exec format error\n",
          "python3: can't open file 'train.py': [Errno 2] No such file or directory\n"}) {
        EXPECT_EQ(verdict_on(error + steps(10)), "executable-not-found") << error;
        EXPECT_EQ(verdict_on_two_files(error, steps(10)), "executable-not-found") << error;
        EXPECT_EQ(verdict_on("solver.c:7: error: no such type\n" + error), "unknown") << error;
    }
    for (const std::string error :
         {"job.sh: line 6: /home/ann/run_env.sh: No such file or directory\n",
          "job.sh: line 6: ./INPUT: No such file or directory\n",
          "job.sh: line 6: ./logs/run: No such file or directory\n",
          "job.sh: line 6: ./mesh.dat: No such file or directory\n"}) {
        EXPECT_EQ(verdict_on(error + steps(10)), "unknown") << error;
        EXPECT_EQ(verdict_on_two_files(error, steps(10)), "unknown") << error;
    }
}

TEST(ScriptErrors, AMissingProgramThatWorkFollowsWasAHelper) {
    const std::string error = "job.sh: line 6: ./monitor: Permission denied\n";
    EXPECT_EQ(verdict_on(steps(30) + error + steps(60)), "none");
    EXPECT_EQ(verdict_on(error + steps(60) + "*** JOB 7 ON n1 CANCELLED AT 10:00 ***\n"),
              "job-cancelled");
    EXPECT_THAT(root_of(error + "MPI_ABORT was invoked on rank 0\n").evidence.back().text,
                HasSubstr("./monitor"));
}

TEST(ScriptErrors, DoNotHideTheCancellationOfAProgramThatRan) {
    const std::string cancelled = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 10:00 ***\n";
    const std::string bar = " 7%|#  | 7/100 [00:05<01:10]\n";
    EXPECT_EQ(verdict_on(module_error + bar + cancelled), "job-cancelled");
    EXPECT_NE(finding_with(explained(module_error + bar + cancelled), "other-errors"), nullptr);
    EXPECT_EQ(verdict_on(module_error + "Starting 2 runs\n" + cancelled), "unknown");
    EXPECT_EQ(verdict_on(bar + module_error + cancelled), "unknown");
}

TEST(ScriptErrors, AScriptMayEndItsMonitors) {
    const std::string killed = "job.sh: line 9:  4711 Killed                  ";
    EXPECT_EQ(verdict_on("JOB DONE\nTerminated\nTerminated\n"), "none");
    EXPECT_EQ(verdict_on("JOB DONE\n" + steps(5) + "Terminated\n"), "unknown");
    EXPECT_EQ(verdict_on("JOB DONE\nTerminated\ncould not save the mesh\n"), "unknown");
    EXPECT_EQ(verdict_on(steps(5) + killed + "vmstat 5 > memory.log\n"), "none");
    EXPECT_EQ(verdict_on(steps(5) + killed + "./topology\n"), "out-of-memory-kill");
}

TEST(ScriptErrors, AScriptThatFindsNoResultToReadMayHaveLostItsProgram) {
    EXPECT_EQ(verdict_on_two_files("grep: energies.txt: No such file or directory\n", steps(10)),
              "unknown");
    EXPECT_EQ(verdict_on_two_files("cat: /etc/lsb-release: No such file or directory\n", steps(10)),
              "none");
}

TEST(ScriptErrors, ABannerOrAUsageIsNoOutput) {
    for (const std::string rest :
         {"Solver 23 (build 7)\nCopyright (c) 2023 Ann\nCopyright 2011-2014 Bob\n",
          "usage: solver [-n 100] MESH\n  -n 100 steps\n  -t 4 threads\n"}) {
        EXPECT_EQ(verdict_on(module_error + rest), "unknown") << rest;
    }
    EXPECT_EQ(verdict_on(greetings + "Memory usage: rss [MB] 512\n"), "none");
}

TEST(ScriptErrors, ANumberedOutputIsAResult) {
    const std::string no_restart = "restart: MPI_ERR_NO_SUCH_FILE: no such file or directory\n";
    for (const auto* output : {"Wrote frame 3 to traj.xyz\n", "checkpoint 2 (8 MB) saved\n"})
        EXPECT_EQ(verdict_on(no_restart + output), "none") << output;
    for (const auto* other :
         {"checkpoint 2 was not written\n", "Snapshot 3: 0 bytes written\n",
          "frame 2 will be written to out/\n", "Resuming from saved checkpoint 12\n",
          "Loading snapshot 42, written on Monday\n"}) {
        EXPECT_EQ(verdict_on(no_restart + other), "unknown") << other;
    }
}

TEST(ScriptErrors, AProgramGoesOnWithoutAWatcherOrAnOptionalPart) {
    for (const std::string error : {"ERROR the tracking server did not answer: timed out\n",
                                    "ERROR could not load MKL; using the reference BLAS\n"}) {
        EXPECT_EQ(verdict_on_two_files(error, steps(10)), "none") << error;
        EXPECT_EQ(verdict_on(error), "unknown") << error;
        EXPECT_EQ(verdict_on(error + steps(10) + "srun: Job step aborted\n"), "unknown") << error;
    }
    for (const auto* error : {"ERROR telemetry upload refused; aborting\n",
                              "ERROR cannot read /data/telemetry/7.csv: connection timed out\n",
                              "ERROR: failed to load the group, using tcp://10.0.0.1:29500\n",
                              "ERROR: memory is not available, using 63.9 of 64 GB\n"}) {
        EXPECT_EQ(verdict_on_two_files(error, steps(10)), "unknown") << error;
    }
}

TEST(ScriptErrors, ABareFigureIsAProgramsOutput) {
    for (const std::string error :
         {"bash: line 1: /etc/profile.d/lmod.sh: No such file or directory\n",
          "job.sh: line 3: /usr/share/Modules/init/bash: No such file or directory\n"}) {
        EXPECT_EQ(verdict_on(error + "2.718281828\n"), "none") << error;
        EXPECT_EQ(verdict_on_two_files(error, "[0] 2.718281828\n"), "none") << error;
        EXPECT_EQ(verdict_on(error + "tolerance: 0.000001\n"), "unknown") << error;
        EXPECT_EQ(verdict_on(error + "1735689600.123456789\n"), "unknown") << error;
    }
}

TEST(ScriptErrors, StepsAsJsonInTheOtherFileShowThatTheScriptWentOn) {
    const std::string step = "{\"step\":1,\"loss\":0.47797}\n";
    EXPECT_EQ(verdict_on_two_files(module_error, step), "none");
    EXPECT_EQ(verdict_on_two_files("mv: cannot stat 'a': No such file or directory\n", step),
              "unknown");
}

TEST(ScriptErrors, AMissingToolThatOnlyDescribesTheFabricIsTolerated) {
    for (const std::string missing :
         {"job.sh: line 3: ucx_info: command not found\n",
          "job.sh: line 3: /opt/fi/bin/fi_info: No such file or directory\n"})
        EXPECT_EQ(verdict_on(missing + greetings), "none") << missing;
    EXPECT_NE(verdict_on("job.sh: line 3: ./mesh_info: No such file or directory\n" + greetings),
              "none");
}

TEST(ScriptErrors, AFilesOwnResultsCountBehindThoseOfManyQuietRanks) {
    const std::string no_copy = "mv: cannot stat 'old.dat': No such file or directory\n";
    const auto verdict_with = [](const std::string& last) {
        return verdict_of(
            explain_texts({{"a.out", steps(50)}, {"b.out", steps(50)}, {"c.out", last}}));
    };
    EXPECT_EQ(verdict_with(no_copy + greetings), "none");
    EXPECT_EQ(verdict_with(no_copy), "unknown");
    EXPECT_EQ(verdict_with("could not read the mesh\n"), "unknown");
}

TEST(ScriptErrors, DoNotHideTheProgramThatALaunchersCommandLacked) {
    const std::string preamble = "job.sh: line 5: nvidia-smi: command not found\n";
    for (const std::string error :
         {"env: '/home/a/solver': No such file or directory\n",
          "/usr/bin/bash: line 1: /opt/worker: No such file or directory\n"}) {
        const auto log = preamble + error;
        EXPECT_EQ(root_of(log + "srun: error: n1: task 1: Exited with exit code 127\n").id,
                  "executable-not-found")
            << error;
        EXPECT_EQ(root_of(log + "srun: error: n1: task 1: Exited with exit code 1\n").id, "unknown")
            << error;
    }
}

}  // namespace
}  // namespace fabscope::diag
