// Faults of the site's own parts: file systems, container runtimes and the scheduler's set-up.

#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

using ::testing::HasSubstr;

const std::string task_exit = "srun: error: n2: task 3: Exited with exit code 1\n";

TEST(SiteFaults, AStepThatEndedForItsOwnTaskWasNotCancelledFromOutside) {
    const std::string step =
        "slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 2025-01-01T10:00:00";
    const std::string ended = " ***\nsrun: error: n1: tasks 0-5: Terminated\n";
    EXPECT_EQ(root_of(step + ended).id, "job-cancelled");
    EXPECT_EQ(root_of(step + " DUE TO TASK FAILURE" + ended).id, "unknown");
}

TEST(SiteFaults, ATaskWhoseOutputCouldNotBeConnectedNeverStarted) {
    EXPECT_EQ(root_of("srun: error: task 0 launch failed: Slurmd could not connect IO\n").id,
              "node-setup-failed");
}

TEST(SiteFaults, AFileSystemsErrorExplainsOnlyTheAbortRightBelowIt) {
    const std::string error = "error saving out/field.bin: Transport endpoint is not connected\n";
    const std::string abort = "MPI_ABORT was invoked on rank 5 in communicator MPI_COMM_WORLD\n";
    EXPECT_EQ(root_of(error + abort).id, "filesystem-unavailable");
    EXPECT_EQ(root_of(error + steps(9) + abort).id, "application-abort");
}

TEST(SiteFaults, SlurmsBadInterpreterShowsADosLineEnd) {
    const std::string error = "slurmstepd: error: execve(): bad interpreter(/bin/bash";
    const std::string rest = "): No such file or directory\n" + task_exit;
    EXPECT_EQ(root_of(error + '\r' + rest).id, "script-has-dos-line-ends");
    EXPECT_NE(root_of(error + rest).id, "script-has-dos-line-ends");
}

TEST(SiteFaults, AShellsMissingCommandTakesItsStatus) {
    const std::string missing = "bash: start.sh: No such file or directory\n";
    EXPECT_EQ(root_of(missing + "srun: error: n2: task 3: Exited with exit code 127\n").id,
              "executable-not-found");
    EXPECT_EQ(root_of("sh: lspci: command not found\nrun.sh: line 9: solver: command not found\n"
                      "srun: error: n2: task 3: Exited with exit code 127\n")
                  .id,
              "unknown");
    EXPECT_EQ(root_of(missing + task_exit).id, "unknown");
}

TEST(SiteFaults, AnInterruptIsACancellationUnlessARankHadFailed) {
    const std::string interrupted = script_traceback + "KeyboardInterrupt\n";
    EXPECT_EQ(verdict_on(interrupted), "job-cancelled");
    EXPECT_EQ(verdict_on(interrupted + "srun: error: n2: task 5: Killed\n"),
              "out-of-memory-kill on n2");
    EXPECT_EQ(root_of(task_exit + interrupted).id, "unknown");
}

TEST(SiteFaults, ALineOnTheSideDisplacesNoCause) {
    for (const std::string line :
         {"/home/u/.bashrc: line 12: /old/env.sh: Stale file handle\n",
          "ls: cannot access '/mnt/old': Transport endpoint is not connected\n",
          "/data/7.png: Input/output error, skipping\n"}) {
        const auto error_or_none = [](const std::vector<LogText>& logs) {
            const auto verdict = verdict_of(explain_texts(logs));
            return verdict.starts_with("unknown") ? "none" : verdict;
        };
        for (const auto& log_case : log_cases()) {
            auto logs = log_case.logs;
            logs[0].text.insert(0, line);
            EXPECT_EQ(error_or_none(logs), error_or_none(log_case.logs)) << log_case.name << line;
        }
    }
}

TEST(SiteFaults, ThoseThatFollowAnEndOrWereGotOverDisplaceNone) {
    const std::string limit = "*** JOB 7 ON n1 CANCELLED AT 10:00 DUE TO TIME LIMIT ***\n";
    const std::string crash = "srun: error: n2: task 1: Segmentation fault\n";
    for (const auto* fault : {"cp: cannot stat '/scratch/a.dat': Stale file handle\n",
                              "slurmstepd: error: pyxis: failed to import docker image\n",
                              "slurmstepd: error: TaskProlog failed status=1\n"}) {
        for (const auto& end : {limit, crash}) {
            const auto id = root_of(end).id;
            EXPECT_EQ(root_of(steps(60).append(end).append(fault)).id, id) << fault;
            EXPECT_EQ(root_of(fault + steps(60).append(end)).id, id) << fault;
        }
    }
    EXPECT_EQ(verdict_on(limit + script_traceback + "OSError: [Errno 116] Stale file handle\n"),
              verdict_on(limit + script_traceback + "KeyError: 'a'\n"));
}

TEST(SiteFaults, ALibraryThatCannotBeMappedIsACauseUnlessTheJobGoesOn) {
    const std::string unmapped = "libfft.so.3: failed to map segment from shared object\n";
    EXPECT_EQ(verdict_on(script_traceback + "ImportError: " + unmapped), "allocation-failed");
    EXPECT_EQ(verdict_on(unmapped + task_exit), "allocation-failed on n2");
    EXPECT_EQ(verdict_on(unmapped + steps(60)), "none");
}

TEST(FileSystems, AFaultThatWasRetriedOrCameLaterIsNoCause) {
    const std::string retried = "read failed, retrying: OSError: [Errno 116] Stale file handle\n";
    EXPECT_EQ(verdict_on(retried + script_traceback + "KeyError: 'a'\n"), "application-crash");
    const std::string in_a_thread =
        "Exception in thread Thread-1:\nOSError: [Errno 116] Stale file handle\n";
    EXPECT_EQ(verdict_on(in_a_thread + script_traceback + "KeyError: 'a'\n"), "application-crash");
    const std::string copy = "cp: cannot stat '/scratch/a.dat': Stale file handle\n";
    EXPECT_EQ(verdict_on("ERROR: the solver diverged\n" + copy), "unknown");
    EXPECT_EQ(root_of(copy + steps(3) + "MPI_ABORT was invoked on rank 0\n").id,
              "application-abort");
}

TEST(FileSystems, AFaultIsNotTheProgramsCrash) {
    for (const std::string error :
         {"OSError: [Errno 5] Input/output error: '/scratch/a.h5'\n",
          "OSError: [Errno 116] Stale file handle\n",
          "BrokenPipeError: [Errno 108] Cannot send after transport endpoint shutdown\n",
          "OSError: [Errno 107] Transport endpoint is not connected: 'data'\n"}) {
        EXPECT_EQ(verdict_on(join({script_traceback, error, task_exit}, "")),
                  "filesystem-unavailable on n2")
            << error;
    }
}

TEST(FileSystems, AFaultExplainsAProgramThatCouldNotBeRun) {
    EXPECT_EQ(root_of("slurmstepd: error: execve(): /apps/md: Stale file handle\n" + task_exit).id,
              "filesystem-unavailable");
}

TEST(FileSystems, AFaultOutranksTheStepThatSlurmThenEnds) {
    EXPECT_EQ(root_of("/lustre/a.1: Cannot send after transport endpoint shutdown\n" + task_exit +
                      "slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 10:00 ***\n"
                      "srun: error: n1: task 0: Terminated\n")
                  .id,
              "filesystem-unavailable");
}

TEST(FileSystems, SocketsDevicesAndTerminalsAreNone) {
    for (const std::string error :
         {"OSError: [Errno 107] Transport endpoint is not connected\n",
          "OSError: [Errno 5] Input/output error: '/dev/infiniband/uverbs0'\n",
          "ERROR: src/net/ib.c:77 post failed: Input/output error\n",
          "./run.sh: line 12: echo: write error: Input/output error\n",
          "slurmstepd: error: mpi/pmi2: Transport endpoint is not connected\n",
          "UCX  ERROR failed to register /mnt/huge/a: Input/output error\n",
          "forrtl: Input/output error\nforrtl: severe (39): read, unit 5, file /dev/pts/0\n",
          "slurmstepd: error: write to /sys/fs/cgroup/cpuset/tasks: No space left on device\n"}) {
        EXPECT_THAT(root_of(error + task_exit).id, ::testing::Not(HasSubstr("filesystem")))
            << error;
    }
}

TEST(FileSystems, AMountThatTheJobDidWithoutIsNoCause) {
    EXPECT_EQ(verdict_on("df: /mnt/old: Stale file handle\n" + steps(5)), "none");
    EXPECT_EQ(verdict_on("cat: /mnt/old/notes: Input/output error\n" + steps(5) + "JOB DONE.\n"),
              "none");
}

const std::string pyxis_failure =
    "slurmstepd: error: pyxis: container start failed with error code: 1\n"
    "slurmstepd: error: pyxis: printing enroot log file:\n"
    "slurmstepd: error: pyxis:     {}\n"
    "slurmstepd: error: pyxis: couldn't start container\n"
    "slurmstepd: error: spank: required plugin spank_pyxis.so: task_init() failed with rc=-1\n"
    "slurmstepd: error: Failed to invoke spank plugin stack\n";

Explanation pyxis_failed_with(const std::string& reason) {
    auto log = pyxis_failure + task_exit;
    return explained(log.replace(log.find("{}"), 2, reason));
}

TEST(Containers, TheRuntimesReasonIsGivenAndSlurmsFailureFollows) {
    const auto explanation = pyxis_failed_with("nvidia-container-cli: mount error: no libcuda");
    EXPECT_EQ(verdict_of(explanation), "container-start-failed on n2");
    EXPECT_THAT(explanation.findings.front().summary, HasSubstr("mount error: no libcuda"));
    EXPECT_EQ(cause_of_effect(explanation, "node-setup-failed"), "container-start-failed");
}

TEST(Containers, AKnownReasonComesFirst) {
    EXPECT_THAT(verdict_of(pyxis_failed_with("tar: ./lib: Cannot write: No space left on device")),
                HasSubstr("filesystem-unwritable"));
}

TEST(Containers, OneThatTheJobDidWithoutIsNoCause) {
    const std::string pull = "FATAL:   While making image from oci registry: no such host\n";
    EXPECT_EQ(verdict_on(pull), "container-start-failed");
    EXPECT_EQ(verdict_on(pull + steps(200)), "none");
}

TEST(Containers, AProgramsOwnFatalLineIsNone) {
    EXPECT_EQ(root_of("FATAL: while reading the mesh\n" + task_exit).id, "unknown");
}

TEST(NodeSetUp, AHostThatAnsweredIsNotUnreachable) {
    const std::string refused = "srun: error: Task launch for StepId=7.0 failed on node n4: ";
    EXPECT_EQ(verdict_on(refused + "Job prolog failed\n"), "node-setup-failed on n4");
    EXPECT_EQ(verdict_on(refused + "Connection refused\n"), "launcher-unreachable on n4");
}

TEST(NodeSetUp, APlugInsFailureAtTheEndIsNone) {
    EXPECT_EQ(verdict_on("slurmstepd: error: spank: required plugin a.so: task_exit() failed\n" +
                         steps(5)),
              "none");
}

TEST(SiteFaults, ATaskThatSlurmCouldNotLaunchExplainsTheOthersWait) {
    EXPECT_EQ(root_of("srun: error: task 64 launch failed: Error configuring interconnect\n"
                      "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-03-04T10:00:00 DUE TO "
                      "TIME LIMIT ***\n"
                      "MPIR_pmi_init(110)...: PMI_Init returned 1\n")
                  .id,
              "node-setup-failed");
}

TEST(SiteFaults, ATaskThatSlurmCouldNotLaunchCountsBesideAnEarlierStepsResults) {
    const std::string error = "srun: error: task 3 launch failed: Error configuring interconnect\n";
    EXPECT_EQ(verdict_on(steps(5) + error), "node-setup-failed");
    EXPECT_EQ(verdict_on_two_files(error, steps(5)), "node-setup-failed");
}

TEST(SiteFaults, AWarningOfAReadOnlyLogDoesNotExplainAnAbort) {
    const std::string abort = "MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\n";
    EXPECT_EQ(root_of("WARNING: Cannot open log for writing: Read-only file system\n" + abort).id,
              "application-abort");
    EXPECT_EQ(root_of("WARNING: Cannot write a.chk: Read-only file system\n" + abort).id,
              "filesystem-unwritable");
    EXPECT_EQ(root_of("ERROR: Cannot open log for writing: Read-only file system\n" + abort).id,
              "filesystem-unwritable");
}

TEST(SiteFaults, AFileMayEndInItsRanksNumber) {
    EXPECT_EQ(root_of("cannot write out/dump.00003: Transport endpoint is not connected\n"
                      "MPI_ABORT was invoked on rank 3 in communicator MPI_COMM_WORLD\n")
                  .id,
              "filesystem-unavailable");
}

TEST(SiteFaults, ALostFileSystemAboveAnAbortIsNoConsequenceOfIt) {
    const auto explanation =
        explained("saving out/a.bin: Transport endpoint is not connected\n" + steps(9) +
                  "MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\n");
    ASSERT_NE(finding_with(explanation, "filesystem-unavailable"), nullptr);
    EXPECT_EQ(cause_of_effect(explanation, "filesystem-unavailable"), "");
}

TEST(SiteFaults, AFileSystemsErrorInACppExceptionTakesThePlaceOfTheCrash) {
    const std::string thrown =
        "terminate called after throwing an instance of 'std::filesystem::filesystem_error'\n"
        "  what():  filesystem error: cannot copy file: ";
    EXPECT_EQ(root_of(thrown + "Stale file handle [a] [b]\n").id, "filesystem-unavailable");
    EXPECT_EQ(root_of(thrown + "File exists [a] [b]\n").id, "application-crash");
}

}  // namespace
}  // namespace fabscope::diag
