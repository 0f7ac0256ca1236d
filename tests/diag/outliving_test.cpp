// Which errors a job outlived, and which only seem so.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "diag/explain.hpp"
#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

using ::testing::HasSubstr;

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
          std::string("libextra.so: cannot open shared object file: No such file or directory\n"),
          std::string("[n1:7] pml_ucx.c:309  Error: Failed to create UCP worker\n")}) {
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

TEST(Outliving, AClosedPipeIsNoFailureButAFullDiskIs) {
    EXPECT_EQ(verdict_on("JOB DONE\ngrep: write error\n"), "none");
    EXPECT_NE(verdict_on("JOB DONE\ncat: write error: No space left on device\n"), "none");
}

TEST(Outliving, AProgramsLastErrorMayStandAboveItsBufferedSteps) {
    EXPECT_EQ(verdict_on("ERROR: solver diverged\n" + steps(12)), "unknown");
    EXPECT_EQ(verdict_on("CUDA error: out of memory\n" + steps(12)), "device-out-of-memory");
}

TEST(Outliving, SettingsAreNoStart) {
    EXPECT_NE(verdict_on("[n1:7] pml_ucx.c:309  Error: Failed to create UCP worker\n"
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

const std::string module_error =
    "Lmod has detected the following error: The following module(s) are unknown: \"gcc/9\"\n\n"
    "Please check the spelling or version number. Also try \"module spider ...\"\n"
    "It is also possible your cache file is out-of-date; it may help to try:\n"
    "  $ module --ignore-cache load \"gcc/9\"\n";
const std::string greetings = "Hello from rank 0 of 2\nHello from rank 1 of 2\n";

TEST(Outliving, AnyOutputClearsAnErrorThatItsPrinterGoesOnFrom) {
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

std::string verdict_on_two_files(const std::string& errors, const std::string& output) {
    return verdict_of(explain_texts({{"j.err", errors}, {"j.out", output}}));
}

TEST(Outliving, OneLineThatOnlyAProgramPrintsIsOutputEnough) {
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

TEST(Outliving, AScriptsSettingsInAnotherFileAreNoRun) {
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

TEST(Outliving, AMissingResultStandsUnlessTheJobIsSeenToGoOnOrFinish) {
    const std::string error = "mv: cannot stat 'result.h5': No such file or directory\n";
    EXPECT_EQ(verdict_on_two_files(error, steps(50)), "unknown");
    EXPECT_EQ(verdict_on_two_files(error, steps(50) + "JOB DONE\n"), "none");
    EXPECT_EQ(verdict_on(error + greetings), "none");
}

TEST(Outliving, AMailsSignatureIsNoOutput) {
    const std::string signature =
        "Ann Example\nRoom 214, Building 7\n12 Park Road, Box 3\nFloor 2\n";
    const auto survived = module_error + greetings;
    for (const std::string farewell : {"-- \n", "Best regards,\n", "> Thanks in advance!\n"}) {
        const auto closing = farewell + signature;
        EXPECT_EQ(verdict_on(module_error + closing), "unknown") << farewell;
        EXPECT_EQ(verdict_on(survived + closing), "none") << farewell;
    }
}

TEST(Outliving, TensorFlowGoesOnWithoutAGpu) {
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

TEST(Outliving, AnAbnormalTerminationIsNoFinish) {
    EXPECT_EQ(verdict_on("ERROR: no such module\n NORMAL TERMINATION\n"), "none");
    EXPECT_EQ(verdict_on("ERROR: no such module\n ABNORMAL TERMINATION\n"), "unknown");
}

TEST(Outliving, AnAccountOrAReportersProseIsNoOutput) {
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

TEST(Outliving, AScriptsHarmlessErrorIsNotQuotedInPlaceOfTheProgramsOwn) {
    for (const std::string remark : {"mkdir: cannot create directory 'out': File exists\n",
                                     "job.sh: line 3: ulimit: stack size: cannot modify limit\n"}) {
        EXPECT_EQ(verdict_on(remark), "none");
        EXPECT_THAT(root_of(remark + "ERROR: flux is negative\n").evidence.at(0).text,
                    HasSubstr("flux"));
    }
}

TEST(Outliving, AScriptsErrorDoesNotHelpToClearAnEarlierOne) {
    EXPECT_THAT(root_of("ERROR: solver diverged\n" + steps(60) +
                        "cp: cannot stat 'final.h5': No such file or directory\n")
                    .evidence.at(0)
                    .text,
                HasSubstr("diverged"));
}

TEST(Outliving, AScriptsHarmlessErrorDoesNotKeepAnotherStanding) {
    EXPECT_EQ(
        verdict_on(module_error + "rm: cannot remove 'a': No such file or directory\n" + greetings),
        "none");
}

TEST(Outliving, SomeErrorsAreOnlyTheAftermathOfAFinish) {
    for (const std::string error :
         {"job.sh: line 8: --seed: command not found\n",
          "[W501 10:00:00.5 TCPStore.cpp:125] recvValue failed: failed to recv, got 0 bytes\n"}) {
        EXPECT_EQ(verdict_on("JOB DONE\n" + error), "none") << error;
        EXPECT_NE(verdict_on(steps(10) + error), "none") << error;
    }
}

TEST(Outliving, AScriptMayStumbleAfterTheFinish) {
    const std::string error = "job.sh: line 15: apt-get: command not found\n";
    const std::string finished = "JOB DONE\n" + error;
    EXPECT_EQ(verdict_on(finished), "none");
    EXPECT_EQ(verdict_of(explain_texts({{"j.err", error}, {"j.out", "JOB DONE\n"}})), "none");
    EXPECT_EQ(verdict_on(finished + "job.sh: line 16: ./solver: No such file or directory\n"),
              "unknown");
    EXPECT_EQ(verdict_on(finished + "srun: Job step aborted\n"), "unknown");
}

TEST(Outliving, TheTraceOfAClosedCommunicatorIsNoLastWord) {
    const std::string finished =
        "JOB DONE\nn1:7:9 [0] proxy.cc:1 NCCL WARN [Service thread] Accept failed Success\n";
    EXPECT_EQ(verdict_on(finished + "n1:7:9 [0] NCCL INFO misc/socket.cc:47 -> 3\n"), "none");
    EXPECT_NE(verdict_on(finished + "n1:7:9 [0] NCCL INFO misc/socket.cc:47 -> 2\n"), "none");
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

TEST(Outliving, ACarriageReturnStopsAScriptOnlyOnSomeLines) {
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

TEST(Outliving, AnEmptyCommandIsNoCarriageReturn) {
    EXPECT_EQ(verdict_on("job.sh: line 2: : command not found\n"), "unknown");
}

TEST(Outliving, AnyErrnoInAWarningsBoxIsPartOfTheWarning) {
    EXPECT_EQ(verdict_on("A system call failed during shared memory initialization that should\n"
                         "  Error:       Permission denied (errno 13)\n"),
              "none");
}

TEST(Outliving, AnExceptionWithoutPythonsTracebackIsStillAnError) {
    std::string account;
    for (int line = 0; line < 50; ++line) account += "   Requeue=1 Restarts=0\n";
    EXPECT_EQ(verdict_on("Uncaught RangeError: no such cell\n" + account), "unknown");
}

TEST(Outliving, PrintedSourceAndAScriptsProbeAreNoFailure) {
    EXPECT_EQ(verdict_on("JOB DONE\n    except FileNotFoundError:\n" + std::string(5000, '\n')),
              "none");
    EXPECT_EQ(
        verdict_on("telnet: Unable to connect to remote host: Connection refused\nJOB DONE\n"),
        "none");
}

TEST(Outliving, ALineThatSaysHowItsPrinterGoesOnIsClearedByOutput) {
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

TEST(Outliving, AMistypedLineOfAScriptIsNotItsProgram) {
    for (const auto* word : {"SBATCH", "Export", "4711", "=", "sudo"}) {
        const auto error = fmt::format("job.sh: line 3: {}: command not found\n", word);
        EXPECT_EQ(verdict_on_two_files(error, steps(10)), "none") << word;
        EXPECT_EQ(verdict_on(error), "unknown") << word;
    }
}

TEST(Outliving, PipsOwnLinesDoNotClearItsError) {
    const std::string error = "ERROR: No matching distribution found for solver\n";
    EXPECT_EQ(verdict_on(error + "Downloading a-1.whl (17 MB)\nDownloading b-2.whl (3 MB)\n"),
              "unknown");
    EXPECT_EQ(verdict_on(error + greetings), "none");
}

TEST(Outliving, ALibrarysRemarkHidesNoOtherCause) {
    for (const std::string remark :
         {"Fontconfig error: Cannot load default config file\n",
          "a 1.0 requires b<2, but you have b 2.1 which is incompatible.\n",
          "Error while loading conda entry point: s (liba.so.1: cannot open shared object file)\n",
          "rm: cannot remove 'a': No such file or directory\n"}) {
        EXPECT_EQ(verdict_on(remark), "none") << remark;
        EXPECT_EQ(verdict_on(remark + "*** JOB 7 ON n1 CANCELLED AT 10:00 ***\n"), "job-cancelled")
            << remark;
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

TEST(Outliving, WordsOfFailureThatReportNoneAreNoLastWords) {
    std::string sample = "41: we cannot";
    for (int words = 0; words < 12; ++words) sample += " go on";
    sample += " like this";
    for (const std::string line :
         {"Failed files (see the log) : 0", "FC: gfortran -fallow-argument-mismatch",
          "No mask was set, so you may see unexpected results.", sample.c_str(),
          "[h264 @ 0x55d0] error while decoding MB 3 4"}) {
        EXPECT_EQ(verdict_on(steps(5) + line + "\n"), "none") << line;
    }
    for (const std::string line :
         {"Failed files (see the log) : 2", "Failed to set up on rank: 0", "Terminated",
          "could not open the mesh; it may be invalid", "  FAIL halo exchange",
          "Detected KeyboardInterrupt, shutting down"}) {
        EXPECT_EQ(verdict_on(steps(5) + line + "\n"), "unknown") << line;
    }
}

TEST(Outliving, AnErrorThatWasMeasuredIsNone) {
    for (const std::string line :
         {"Error in mass = 0.52E+03 kg\n", "Test Error: \n", "Training error: 5%\n",
          "error: tensor(0.25)\n", "Total error: 1e-05 after 4 sweeps\n",
          "STEP   ERROR   TIME\n"}) {
        EXPECT_EQ(verdict_on(line + greetings), "none") << line;
    }
    for (const std::string line :
         {"Error in reader: 2 files\n", "Validation error: \n", "Test error: no mesh\n",
          "10:00 | ERROR | no mesh\n", "Error: 3 ranks are too few\n"}) {
        EXPECT_EQ(verdict_on(line + greetings), "unknown") << line;
    }
}

TEST(Outliving, LsfsExitLineIsABadEnd) {
    EXPECT_EQ(verdict_on(module_error + greetings + "Exited with exit code 1.\n"), "unknown");
    EXPECT_EQ(verdict_on("Exited with exit code 1.\n" + steps(50)), "unknown");
}

TEST(Outliving, AScriptsErrorIsQuotedFirstWhereAnotherStands) {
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

TEST(Outliving, AMissingProgramStandsInAnyShellsWords) {
    for (const std::string error :
         {"job.sh: 6: ./solver: not found\n", "job.sh:6: no such file or directory: ./solver\n",
          "job.sh: line 6: ./solver: Is a directory\n",
          "job.sh: line 6: ./solver: cannot execute binary file: Exec format error\n",
          "job.sh: line 6: /home/ann/run_env.sh: No such file or directory\n"}) {
        EXPECT_EQ(verdict_on(error + steps(10)), "unknown") << error;
        EXPECT_EQ(verdict_on_two_files(error, steps(10)), "unknown") << error;
    }
}

TEST(Outliving, WhatAJobScriptEchoesIsNoFinish) {
    for (const std::string echo :
         {"Training finished at Mon", "Simulation complete.", "Finished : Mon"})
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

TEST(Outliving, ACrashIsNamedAfterTheProgramsExceptionAndNotCondas) {
    const auto root = root_of(
        "CommandNotFoundError: Your shell has not been properly configured\n"
        "Traceback (most recent call last):\nKeyError: 'nothing to restore'\n");
    EXPECT_EQ(root.id, "application-crash");
    EXPECT_THAT(root.summary, HasSubstr("KeyError"));
}

TEST(Outliving, AnIgnoredExceptionHidesOnlyItsOwnTraceback) {
    const auto traceback = [](std::string_view rank, std::string_view exception) {
        return fmt::format(
            "{0}Traceback (most recent call last):\n{0}  File \"a.py\", line 7, in f\n{0}{1}\n",
            rank, exception);
    };
    const std::string announcement = "Exception ignored in: <function Pool.__del__ at 0x7f00>\n";
    const auto root = root_of("0: " + announcement + traceback("1: ", "ValueError: bad shape") +
                              traceback("0: ", "KeyError: 'a'"));
    EXPECT_THAT(root.summary, HasSubstr("ValueError"));
    EXPECT_EQ(verdict_on(announcement + "BrokenPipeError: [Errno 32] Broken pipe\n" +
                         traceback("", "torch.OutOfMemoryError: CUDA out of memory.")),
              "device-out-of-memory");
    EXPECT_NE(
        verdict_on(announcement + traceback("", "OSError: [Errno 28] No space left on device")),
        "none");
}

TEST(Outliving, OnlyMultiprocessingGoesOnFromABusyNfsFile) {
    const std::string heading = "Traceback (most recent call last):\n";
    const std::string frames =
        "  File \"/lib/multiprocessing/util.py\", line 300, in _run_finalizers\n    finalizer()\n"
        "  File \"/lib/multiprocessing/util.py\", line 133, in _remove_temp_dir\n    rmtree(d)\n"
        "  File \"/lib/shutil.py\", line 681, in _rmtree_safe_fd\n    os.unlink(entry.name)\n";
    const std::string busy = "OSError: [Errno 16] Device or resource busy: '.nfs00000a1b2c'\n";
    const std::string own_frame = "  File \"train.py\", line 7, in <module>\n    main()\n";
    const auto tidying = heading + frames + busy;
    const auto crash = heading + own_frame + "KeyError: 'a'\n";
    EXPECT_EQ(explained(tidying).findings.at(0).id, "clean-up-noise");
    EXPECT_EQ(verdict_on(steps(5) + tidying), "none");
    EXPECT_EQ(verdict_on(heading + heading + frames + frames + busy + busy), "none");
    std::string flood;
    for (int epoch = 0; epoch < 5000; ++epoch) flood += tidying;
    EXPECT_EQ(verdict_on(flood), "none");
    EXPECT_THAT(root_of(flood + crash).summary, HasSubstr("KeyError"));
    EXPECT_THAT(root_of(crash + flood).summary, HasSubstr("KeyError"));
    EXPECT_EQ(verdict_on(heading + own_frame + busy), "application-crash");
    EXPECT_EQ(verdict_on(heading + heading + frames + own_frame + busy + busy),
              "application-crash");
    EXPECT_EQ(verdict_on(heading + frames + "Segmentation fault (core dumped)\n" + busy),
              "application-crash");
    EXPECT_NE(verdict_on(heading + frames + "OSError: [Errno 5] Input/output error\n"), "none");
}

TEST(Outliving, AnotherRunsFinishClearsNoUncaughtException) {
    const auto traceback = [](std::string_view function, std::string_view exception) {
        return fmt::format(
            "Traceback (most recent call last):\n  File \"a.py\", line 7, in {}\n"
            "  File \"b.py\", line 9, in <module>\n{}\n",
            function, exception);
    };
    const auto next_run = steps(5) + "JOB DONE\n";
    for (const auto* exception : {"TimeoutError: no answer", "Exception: no data"}) {
        EXPECT_THAT(root_of(traceback("<module>", exception) + next_run).evidence.at(0).text,
                    HasSubstr(exception));
        EXPECT_EQ(verdict_on(traceback("fetch", exception) + next_run), "none") << exception;
    }
    // The headings are repeats of one line, and only what is below each tells them apart.
    const auto caught = traceback("fetch", "data.Missing: a");
    EXPECT_EQ(verdict_on(caught + caught + caught + next_run), "none");
    EXPECT_EQ(verdict_on(caught + caught + traceback("<module>", "data.Missing: a") + next_run),
              "unknown");
    EXPECT_EQ(verdict_on_two_files(traceback("<module>", "data.Missing: a"), next_run), "unknown");
    EXPECT_EQ(verdict_on("Traceback (most recent call last):  File \"a.py\", line 1, in <module>\n"
                         "  File \"b.py\", line 9, in <module>\n" +
                         next_run),
              "none");
    for (const std::string death : {"Exception in thread \"main\" java.io.IOException: no mesh\n",
                                    "Error in read.table(f): no lines\nExecution halted\n"}) {
        EXPECT_EQ(verdict_on(death + next_run), "unknown") << death;
    }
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

TEST(Outliving, AScriptMayEndItsMonitors) {
    const std::string killed = "job.sh: line 9:  4711 Killed                  ";
    EXPECT_EQ(verdict_on("JOB DONE\nTerminated\nTerminated\n"), "none");
    EXPECT_EQ(verdict_on("JOB DONE\n" + steps(5) + "Terminated\n"), "unknown");
    EXPECT_EQ(verdict_on("JOB DONE\nTerminated\ncould not save the mesh\n"), "unknown");
    EXPECT_EQ(verdict_on(steps(5) + killed + "vmstat 5 > memory.log\n"), "none");
    EXPECT_EQ(verdict_on(steps(5) + killed + "./topology\n"), "out-of-memory-kill");
}

TEST(Outliving, ATablesWordsAreNoVerdict) {
    for (const std::string line :
         {"FAIL:0", "FAIL | 0 |", "FAIL ..... 0", "FAIL (0)", "FAIL  PASS", "FAIL-FAST: off",
          "Criterion: FAIL if the residual is above 16", "Optimizer state: Terminated",
          "    except KeyboardInterrupt:"}) {
        EXPECT_EQ(verdict_on(steps(5) + line + "\n"), "none") << line;
    }
    for (const std::string line :
         {"FAIL:10", "FAIL | 2 |", "Result: FAIL", "FAIL (0.5 s)", "3: Terminated"}) {
        EXPECT_EQ(verdict_on(steps(5) + line + "\n"), "unknown") << line;
    }
}

TEST(Outliving, AScriptThatFindsNoResultToReadMayHaveLostItsProgram) {
    EXPECT_EQ(verdict_on_two_files("grep: energies.txt: No such file or directory\n", steps(10)),
              "unknown");
    EXPECT_EQ(verdict_on_two_files("cat: /etc/lsb-release: No such file or directory\n", steps(10)),
              "none");
}

TEST(Outliving, ABannerOrAUsageIsNoOutput) {
    for (const std::string rest :
         {"Solver 23 (build 7)\nCopyright (c) 2023 Ann\nCopyright 2011-2014 Bob\n",
          "usage: solver [-n 100] MESH\n  -n 100 steps\n  -t 4 threads\n"}) {
        EXPECT_EQ(verdict_on(module_error + rest), "unknown") << rest;
    }
    EXPECT_EQ(verdict_on(greetings + "Memory usage: rss [MB] 512\n"), "none");
}

TEST(Outliving, AMessageMayBeginWithAShare) {
    EXPECT_EQ(verdict_on("Error: 40% of the cells are inverted\n" + greetings), "unknown");
    EXPECT_EQ(verdict_on("Error: 4%, loss 2\n" + greetings), "none");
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

TEST(Outliving, OnlyAnExceptionThatPythonIgnoredIsHarmless) {
    const std::string announcement = "Exception ignored in: <function Pool.__del__ at 0x7f00>\n";
    const std::string heading = "Traceback (most recent call last):\n";
    const std::string rest =
        "  File \"pool.py\", line 7, in close\n    raise KeyError(name)\nKeyError: 'a'\n";
    const auto ignored = announcement + heading + rest;
    EXPECT_EQ(verdict_on(ignored), "none");
    EXPECT_EQ(verdict_on(announcement + announcement + heading + heading + rest + rest), "none");
    std::string flood;
    for (int rank = 0; rank < 5000; ++rank) flood += ignored;
    EXPECT_EQ(verdict_on(flood), "none");
    EXPECT_EQ(verdict_on(heading + rest + ignored), "application-crash");
    EXPECT_EQ(verdict_on(ignored + heading + rest), "application-crash");
    EXPECT_EQ(verdict_on(announcement + steps(10) + heading + rest), "application-crash");
    EXPECT_EQ(verdict_on(announcement + heading + "Segmentation fault (core dumped)\n" + rest),
              "application-crash");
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

}  // namespace
}  // namespace fabscope::diag
