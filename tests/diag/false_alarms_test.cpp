// Lines that read like errors and are none, beside their twins that are.

#include <gmock/gmock.h>

#include "diag/explain.hpp"
#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

TEST(FalseAlarms, AFoldersOrAPodsNameIsNoWordOfTheError) {
    EXPECT_EQ(
        root_of("/home/warner/DEBUG/a: error while loading shared libraries: libmpi.so.40\n").id,
        "library-missing");
    EXPECT_EQ(root_of(script_traceback + "mpi-worker-1: ValueError: bad shape\n" +
                      "MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\n")
                  .id,
              "application-crash");
}

TEST(FalseAlarms, AClosedPipeIsNoFailureButAFullDiskIs) {
    EXPECT_EQ(verdict_on("JOB DONE\ngrep: write error\n"), "none");
    EXPECT_NE(verdict_on("JOB DONE\ncat: write error: No space left on device\n"), "none");
}

TEST(FalseAlarms, ASettingThatNamesAnErrorIsNone) {
    for (const std::string line : {"stop on solver error: yes   restart: no\n",
                                   "abort on error: yes timeout: 60 s\n", "Abort on error: true\n"})
        EXPECT_EQ(verdict_on(line + steps(2)), "none") << line;
    EXPECT_EQ(verdict_on("error: on rank 3 the mesh is inverted\n"), "unknown");
}

TEST(FalseAlarms, TheTraceOfAClosedCommunicatorIsNoLastWord) {
    const std::string finished =
        "JOB DONE\nn1:7:9 [0] proxy.cc:1 NCCL WARN [Service thread] Accept failed Success\n";
    EXPECT_EQ(verdict_on(finished + "n1:7:9 [0] NCCL INFO misc/socket.cc:47 -> 3\n"), "none");
    EXPECT_NE(verdict_on(finished + "n1:7:9 [0] NCCL INFO misc/socket.cc:47 -> 2\n"), "none");
}

TEST(FalseAlarms, AnyErrnoInAWarningsBoxIsPartOfTheWarning) {
    EXPECT_EQ(verdict_on("A system call failed during shared memory initialization that should\n"
                         "  Error:       Permission denied (errno 13)\n"),
              "none");
}

TEST(FalseAlarms, PrintedSourceAndAScriptsProbeAreNoFailure) {
    EXPECT_EQ(verdict_on("JOB DONE\n    except FileNotFoundError:\n" + std::string(5000, '\n')),
              "none");
    EXPECT_EQ(
        verdict_on("telnet: Unable to connect to remote host: Connection refused\nJOB DONE\n"),
        "none");
}

TEST(FalseAlarms, ALibrarysRemarkHidesNoOtherCause) {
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

TEST(FalseAlarms, WordsOfFailureThatReportNoneAreNoLastWords) {
    std::string sample = "41: we cannot";
    for (int words = 0; words < 12; ++words) sample += " go on";
    sample += " like this";
    for (const std::string line :
         {"Failed files (see the log) : 0", "FC: gfortran -fallow-argument-mismatch",
          "No mask was set, so you may see unexpected results.", sample.c_str(),
          "Connected successfully after 2 attempts failed.",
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

TEST(FalseAlarms, ATablesWordsAreNoVerdict) {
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

TEST(FalseAlarms, MpirunsVerboseOutputAsItsDaemonsLeaveIsNoLastWord) {
    EXPECT_EQ(
        verdict_on("[n1:00109] [[7,0],0] ACTIVATE PROC [[7,0],1] STATE COMMUNICATION FAILURE\n"),
        "none");
}

TEST(FalseAlarms, OneResultClearsAnErrorThatItsPrinterGoesOnFrom) {
    const std::string error = "libibverbs: Fatal: couldn't read uverbs ABI version.\n";
    EXPECT_EQ(verdict_on(error + "Hello, world, I am 0 of 2\n"), "none");
    EXPECT_EQ(verdict_on("Hello, world, I am 0 of 2\n" + error), "unknown");
}

TEST(FalseAlarms, GloosLoopbackMattersOnlyIfAConnectionFails) {
    const std::string warning =
        "Warning: Unable to resolve hostname to a (local) address. Using the loopback address.\n";
    EXPECT_EQ(verdict_on(warning), "none");
    EXPECT_EQ(verdict_on(warning + "Gloo connectFullMesh failed\n"), "hostname-unresolved");
}

TEST(FalseAlarms, AnErrorThatWasMeasuredIsNone) {
    for (const std::string line :
         {"Error in mass = 0.52E+03 kg\n", "Error in place of the source:  12.5  km\n",
          "Test Error: \n", "Training error: 5%\n", "error: tensor(0.25)\n",
          "Total error: 1e-05 after 4 sweeps\n", "STEP   ERROR   TIME\n"}) {
        EXPECT_EQ(verdict_on(line + greetings), "none") << line;
    }
    for (const std::string line : {"Error in reader: 2 files\n", "Validation error: \n",
                                   "Test error: no mesh\n", "ERROR: enabled GPUs are too few\n",
                                   "FATAL: bad mesh and stop on error = true - exiting\n",
                                   "10:00 | ERROR | no mesh\n", "Error: 3 ranks are too few\n"}) {
        EXPECT_EQ(verdict_on(line + greetings), "unknown") << line;
    }
}

TEST(FalseAlarms, AMessageMayBeginWithAShare) {
    EXPECT_EQ(verdict_on("Error: 40% of the cells are inverted\n" + greetings), "unknown");
    EXPECT_EQ(verdict_on("Error: 4%, loss 2\n" + greetings), "none");
}

TEST(FalseAlarms, AnErrnoInAFallBackIsNoCause) {
    const std::string limit = "*** JOB 7 ON n1 CANCELLED AT 2025-03-04 DUE TO TIME LIMIT ***\n";
    for (const std::string remark :
         {"slurmstepd: error: Unable to create TMPDIR [/scratch/7]: Disk quota exceeded\n",
          "slurmstepd: error: acct_gather_profile/hdf5: mkdir(/acct): No space left on device\n",
          "mkdir -p failed for path /.config: [Errno 30] Read-only file system: '/.config'\n",
          "pmix_mca_base_component_repository_open: unable to open /lib/pmix_mca_pnet_opa: \n"
          "    dlopen error: libpsm2.so.2: cannot open shared object file: No such file or "
          "directory\n"}) {
        EXPECT_EQ(verdict_on(remark), "none") << remark;
        EXPECT_EQ(verdict_on(remark + limit), "time-limit") << remark;
    }
    EXPECT_EQ(verdict_on("    dlopen error: libfit.so: cannot open shared object file\n"),
              "library-missing");
    EXPECT_EQ(verdict_on("[DEBUG/MainProcess] OSError: libx.so: cannot open shared object file\n" +
                         steps(5)),
              "none");
}

TEST(FalseAlarms, ASkippedPlugInHidesNoLaterMissingLibrary) {
    EXPECT_EQ(
        verdict_on("pmix_mca_base_component_repository_open: unable to open /lib/pmix_mca_a: \n"
                   "solver: dlopen error: libfit.so: cannot open shared object file\n"),
        "library-missing");
}

TEST(FalseAlarms, AProcessMayRefuseToDieAfterTheFinish) {
    EXPECT_EQ(verdict_on("JOB DONE\nWARNING: A process refused to die despite all the efforts!\n"),
              "none");
}

TEST(FalseAlarms, NoLineOfHwlocsBoxIsAFailure) {
    EXPECT_EQ(verdict_on(
                  "* hwloc 2.9.0 received invalid information from the operating system.\n"
                  "* Failed with error: intersection without inclusion\n"
                  "* Error occurred in topology.c line 940\n"
                  "* Otherwise please report this error message to the hwloc user's mailing list,\n"
                  "* hwloc will now ignore this invalid topology information and continue.\n"),
              "none");
}

TEST(FalseAlarms, SshsRemarksAreNoFailureAndHideNone) {
    for (const std::string remark :
         {"Could not chdir to home directory /home/u7: No such file or directory\n",
          "no such identity: /home/u7/.ssh/id_dsa: No such file or directory\n",
          "Failed to add the host to the list of known hosts (/home/u7/.ssh/known_hosts).\n",
          "/etc/ssh/ssh_config line 10: Unsupported option \"rsaauthentication\"\n",
          "X11 forwarding request failed on channel 0\n"}) {
        EXPECT_EQ(verdict_on(remark + steps(3)), "none") << remark;
        EXPECT_EQ(root_of(remark + "u7@n2: Permission denied (publickey).\n").id,
                  "launcher-unreachable")
            << remark;
    }
}

TEST(FalseAlarms, SshsClueIsQuotedIfNoWorkFollows) {
    const std::string no_home =
        "Could not chdir to home directory /home/u7: No such file or directory\n";
    for (const std::string end :
         {"u7@n2's password:\n", "srun: error: n2: task 1: Exited with exit code 1\n"})
        EXPECT_THAT(root_of(no_home + end).evidence.at(0).text, ::testing::HasSubstr("chdir"))
            << end;
}

TEST(FalseAlarms, AnErrorThatNamesItsWayOutIsClearedByLaterWork) {
    for (const std::string error :
         {"write to /bb/7 failed: No space left on device; bypassing the burst buffer\n",
          "mmap failed, using small pages: Cannot allocate memory\n",
          "mmap of the lattice failed: Cannot allocate memory; using small pages\n",
          "WARN no I/O server (MPI_ERR_RANK: invalid rank)\n"}) {
        EXPECT_NE(verdict_on(error), "none") << error;
        EXPECT_EQ(verdict_on(error + steps(10)), "none") << error;
        EXPECT_EQ(verdict_on(error + steps(3)), "none") << error;
        EXPECT_NE(verdict_on(steps(3) + error), "none") << error;
    }
    for (const std::string loss : {"write to chk.7 failed: No space left on device; skipping it\n",
                                   "ERROR: out.h5: Disk quota exceeded. Use /scratch instead.\n"})
        EXPECT_EQ(verdict_on(loss + steps(3)), "filesystem-unwritable") << loss;
}

TEST(FalseAlarms, AValidatedRowIsAResultThatMpiInitCameBefore) {
    const auto error = ucx_line(
        "n1:7", "ERROR could not stat shared memory device /x (No such file or directory)");
    EXPECT_EQ(verdict_on(error + "8                   12.01   Pass\n"), "none");
    EXPECT_EQ(root_of(error + "Not all tests passed\n").id, "unknown");
    EXPECT_EQ(root_of(error).id, "unknown");
}

}  // namespace
}  // namespace fabscope::diag
