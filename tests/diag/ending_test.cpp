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
const std::string segfault = "Segmentation fault (core dumped)\n";
const std::string key_error = "Traceback (most recent call last):\nKeyError: 'a'\n";
const std::string clean_up = "srun: Job step aborted: Waiting up to 32 seconds for job step\n";

TEST(Ending, AProgramThatGivesUpHasFailed) {
    const std::string words = "hmc[0]: no progress for 4 s, giving up\n";
    EXPECT_EQ(verdict_on(steps(5) + words), "unknown");
    EXPECT_EQ(verdict_on(words + steps(5)), "none");
    EXPECT_EQ(verdict_on(steps(5) + "no progress, giving up; keeping the best point\n"), "none");
    EXPECT_EQ(verdict_on(steps(5) + "Early stopping: no improvement, giving up\n"), "none");
}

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

TEST(Ending, ACrashIsNotBlamedOnAnErrorOfTheSetUpThatWorkFollowed) {
    const std::vector<std::pair<std::string, std::string>> ends{
        {segfault + clean_up, "application-crash"},
        {key_error, "application-crash"},
        {"ERROR: no mesh\nMPI_ABORT was invoked on rank 3\n", "application-abort"},
        {"MPI_ERR_TRUNCATE: message truncated\n", "message-truncated"}};
    for (const auto& [end, id] : ends) {
        for (const auto& error : {gid_error, ucx_line("n1:7", "ERROR something new"),
                                  std::string("job.sh: line 3: ehco: command not found\n")}) {
            for (const int count : {1000, 30'000}) {
                const auto root =
                    root_of(fmt::format("epochs=9\n{}{}{}", error, steps(count), end));
                EXPECT_EQ(root.id, id) << error;
                for (const auto& line : root.evidence) EXPECT_GT(line.line, count) << line.text;
            }
        }
    }
    EXPECT_EQ(verdict_on(gid_error + steps(50) + segfault), "application-crash");
    EXPECT_EQ(verdict_on_two_files(segfault, gid_error + steps(50)), "application-crash");
    EXPECT_EQ(verdict_on_two_files(key_error, gid_error + steps(1000)), "application-crash");
}

TEST(Ending, AnErrorThatAJobMayHaveCrashedOnIsTheCause) {
    const Strings logs{gid_error + steps(10) + segfault,
                       steps(5) + gid_error + steps(50) + segfault,
                       gid_error + steps(50) + gid_error + segfault,
                       gid_error + steps(30'000) + gid_error + segfault,
                       gid_error + segfault + steps(50),
                       gid_error + key_error + steps(50),
                       gid_error + steps(50) + key_error,
                       gid_error + steps(50) + "MPI_ABORT was invoked on rank 3\n",
                       gid_error + "FATAL: no link\n" + steps(50) + segfault};
    for (const auto& log : logs) EXPECT_EQ(root_of(log).id, "gid-invalid") << log.substr(0, 200);
    EXPECT_EQ(verdict_on_two_files(key_error, gid_error + steps(50)), "gid-invalid on n1");
}

TEST(Ending, AnErrorOfTheSetUpStandsBesideWhatItExplains) {
    const auto no_room = ucx_line("n1:7", "ERROR Not enough memory to write total of 4096 bytes");
    EXPECT_EQ(root_of(no_room + steps(1000) + "Bus error (core dumped)\n").id, "shm-exhausted");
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

TEST(Ending, SlingshotsMissingEndpointFollowsFromThePeersDeath) {
    const std::string missing =
        "OFI poll failed (ofi_events.c:7:Input/output error - PTLTE_NOT_FOUND)\n";
    EXPECT_EQ(root_of(missing).id, "peer-died");
    EXPECT_EQ(root_of(missing + segfault).id, "application-crash");
}

TEST(Ending, ALibrarysOwnWordsForALimitOrAFaultNameIt) {
    const std::vector<std::pair<std::string, std::string>> lines{
        {"PMIX ERROR: PMIX_ERR_SYS_LIMITS_PIPES in file a.c at line 7\n", "fd-limit"},
        {"PMIX ERROR: PMIX_ERR_SYS_LIMITS_CHILDREN in file a.c at line 7\n", "process-limit"},
        {"(GTL DEBUG: 1) cuIpcOpenMemHandle: invalid argument\n", "gpu-peer-access-failed"},
        {"serverId[10.0.0.2], deviceId[0], Heartbeat Lost Occurred\n", "peer-heartbeat-lost"},
        {"find_provider(132): OFI call getinfo failed (No data available)\n",
         "transport-unavailable"},
        {"Net : Call to recv from 10.0.0.2<4021> failed : Connection refused\n",
         "tcp-connect-failed"},
        {"Error: the solver threw an exception: std::bad_alloc\n", "allocation-failed"},
        {"torch.OutOfMemoryError: aclrtMallocHost, error code is 207001\n", "allocation-failed"},
        {"Fatal error in MPI_Init: Invalid group, error stack:\ngethostbyname failed, n1\n",
         "hostname-unresolved"},
        {"a.out: src/mpid/pmi.c:7: get: Assertion `rc == PMI2_SUCCESS' failed.\n", "pmi-mismatch"},
        {"List of unconnected ranks: \"[3,]\"\n", "rank-missing"},
        {"ADIOI_GEN_WRITECONTIG(80).: Other I/O error No space left on device\n",
         "filesystem-unwritable"},
        {"open(a) failed, errno 28, No space left on device\n", "filesystem-unwritable"},
        {"grow: malloc of 4096 bytes: Cannot allocate memory\n", "allocation-failed"},
        {"Communication_Error_Bind_IP_Port(EI0020): Failed\n", "port-in-use"}};
    for (const auto& [line, id] : lines) EXPECT_EQ(root_of(line + clean_up).id, id);
}

TEST(Ending, UcxsMissingDeviceLosesNoDaemon) {
    const auto lost = ucx_line("n1:7", "WARN  network device 'mlx5_1:1' is not available") +
                      "A daemon failed to report back after being spawned.\n  Remote host:  n2\n";
    EXPECT_EQ(verdict_on(lost + "  Daemon exit status: 1\n"), "launcher-unreachable on n2");
    EXPECT_EQ(verdict_on(lost + "  Daemon exit status: 9\n"), "node-failure on n2");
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

TEST(Ending, AFailureIsKnownInItsLessCommonWordings) {
    const std::vector<std::pair<std::string, std::string>> endings{
        {"copy_iovs(224)....: process_vm_readv failed (errno 1)\n", "cma-denied"},
        {ucx_line("n1:7",
                  "ERROR shm_open(file_name=/ucx_1 flags=0xc2) failed: Read-only file system") +
             "PML ucx cannot be selected\n",
         "filesystem-unwritable"},
        {"srun: error: Unable to create step for job 7: More processors requested\nthan "
         "permitted\n",
         "not-enough-slots"},
        {"Open MPI has detected that a parameter given to a command line\n",
         "launcher-usage-error"},
        {"Warning: You appear to have run julia under a different `mpiexec`\n", "pmi-mismatch"},
        {"ncclSystemError: System call failed, you can check NCCL warnings\n", "unknown"},
        {"solver: Rank 0:0: MPI_Init: choose a partition key\n", "unknown"},
        {"WARNING: A process refused to die despite all the efforts!\n", "unknown"}};
    for (const auto& [ending, id] : endings) {
        const auto root = explained(ending).root_cause;
        EXPECT_EQ(root ? root->id : "none", id) << ending;
    }
}

TEST(Ending, SshsTimeoutIsALostHostOnlyWhileHydraWaitsForIt) {
    const std::string silence = "Timeout, server n2 not responding.\n";
    const std::string limit = "[mpiexec@n1] APPLICATION TIMED OUT, TIMEOUT = 12s\n";
    EXPECT_EQ(verdict_on(silence + limit), "node-failure on n2");
    EXPECT_EQ(root_of(limit + silence).id, "time-limit");
    EXPECT_EQ(verdict_on(silence + greetings), "none");
    EXPECT_EQ(verdict_on(steps(4) + silence), "node-failure on n2");
    EXPECT_EQ(verdict_on(steps(4) + "Timeout, server login1 not responding.\n"), "none");
}

TEST(Ending, AKilledTaskExplainsOnlyTheConnectionsThatFailBelowIt) {
    const std::string killed = "srun: error: n2: task 2: Killed\n";
    const std::string refused =
        "WARNING: Open MPI failed to TCP connect to a peer MPI process.  This\n"
        "  Error:      Operation now in progress (115)\n";
    EXPECT_EQ(verdict_on(killed + refused), "out-of-memory-kill on n2");
    EXPECT_EQ(root_of(refused + killed).id, "tcp-connect-failed");
}

TEST(Ending, ARankThatAbortsIsThePeerThatTheOthersLost) {
    const std::string lost =
        "An MPI communication peer process has unexpectedly disconnected.  This\n";
    const std::string abort = "[n2:04021] Signal: Aborted (6)\n";
    EXPECT_EQ(verdict_on(abort + lost), "application-crash on n2");
    EXPECT_EQ(root_of(lost + abort).id, "peer-died");
}

TEST(Ending, AStepsTerminationIsACancellationUnlessSrunAskedForIt) {
    const std::string end =
        "slurmstepd: error: *** STEP 1.0 ON n1 CANCELLED AT 2026-01-02T03:04:05 ***\n"
        "srun: error: n2: task 1: Terminated\n";
    EXPECT_EQ(root_of(end).id, "job-cancelled");
    EXPECT_EQ(root_of(end + "srun: Terminating StepId=1.0\n").id, "job-cancelled");
    const auto asked = "srun: Terminating StepId=1.0\n" + end;
    EXPECT_EQ(root_of(asked).id, "unknown");
    EXPECT_EQ(root_of("srun: error: n1: task 0: Killed\n" + asked).id, "out-of-memory-kill");
}

TEST(Ending, AClosedSshConnectionIsALostHostOnlyIfHydraLostItsProxyAndNoRank) {
    const std::string closed = "Connection to n2 closed by remote host.\n";
    const std::string lost =
        "[mpiexec@n1] control_cb (pmiserv_cb.c:280): assert (!closed) failed\n";
    EXPECT_EQ(verdict_on(closed + lost), "node-failure on n2");
    EXPECT_EQ(root_of(lost).id, "unknown");
    EXPECT_EQ(verdict_on(greetings + closed), "none");
    EXPECT_EQ(root_of("Caught signal 11 (Segmentation fault)\n" + closed + lost).id,
              "application-crash");
}

TEST(Ending, PeersThatALaunchersTimeLimitEndedAreNoCause) {
    const auto reset = ucx_line("n2:7", "UCX  DIAG  error 'Connection reset by remote peer'");
    for (const std::string limit :
         {"The user-provided time limit for job execution has been reached:\n",
          "timeout: sending signal TERM to command '/usr/bin/mpirun'\n"}) {
        EXPECT_EQ(root_of(limit + reset).id, "time-limit") << limit;
    }
}

TEST(Ending, ARanksOwnErrorComesBeforeWhatUcxNotesOfItsLeaving) {
    const auto reset = ucx_line("n2:7", "UCX  DIAG  error 'Connection reset by remote peer'");
    EXPECT_EQ(root_of(reset).id, "peer-died");
    EXPECT_EQ(root_of("FATAL: unknown keyword\n" + reset).evidence.at(0).line, 1U);
}

TEST(Ending, Signal10IsACrashOnlyWhereItIsABusError) {
    const std::string end = "mpirun noticed that process rank 0 with PID 7 on node n1 exited on ";
    EXPECT_EQ(root_of(end + "signal 10 (Bus error: 10).\n").id, "application-crash");
    EXPECT_EQ(root_of(end + "signal 10 (User defined signal 1).\n").id, "unknown");
}

TEST(Ending, AKillAtMpiexecsOwnLimitIsNotForMemory) {
    EXPECT_EQ(verdict_on("=   KILLED BY SIGNAL: 9 (Killed)\n"
                         "I_MPI_JOB_TIMEOUT = 60 second(s): job ending due to timeout\n"),
              "time-limit");
}

TEST(Ending, ATimeLimitIsInDoubtBelowAnErrorThatNoWorkFollowed) {
    const std::string error = "solver: ERROR: boundary 4 is open\n";
    const auto hung = root_of(steps(3) + error + time_limit);
    EXPECT_EQ(hung.id, "time-limit");
    EXPECT_EQ(hung.confidence, Confidence::likely);
    EXPECT_TRUE(mentions(hung.summary, "hung on the error at line 4")) << hung.summary;
    EXPECT_EQ(hung.evidence.at(1).line, 4U);
    const Strings sure{error + steps(50) + time_limit, time_limit + error,
                       module_error + time_limit};
    for (const auto& log : sure) {
        EXPECT_EQ(root_of(log).confidence, Confidence::confirmed) << log;
    }
    const auto apart = explain_texts({{"j.err", error + time_limit}, {"j.out", steps(50)}});
    EXPECT_EQ(apart.root_cause.value_or(hung).confidence, Confidence::confirmed);
}

TEST(Ending, AKillIsTheFirstFailureOnlyAboveSrunsOwnEndOfTheStep) {
    const std::string killed = "srun: error: n2: task 1: Killed\n";
    EXPECT_EQ(root_of(clean_up + killed).id, "unknown");
    EXPECT_EQ(verdict_on(killed + clean_up), "out-of-memory-kill on n2");
    EXPECT_EQ(verdict_of(explain_texts({{"slurm-4711.out", killed},
                                        {"slurmctld.log",
                                         "[2026-01-02T03:03:00.001] _slurm_rpc_kill_job: "
                                         "REQUEST_KILL_JOB JobId=4711 uid 1000\n"}})),
              "job-cancelled");
}

TEST(Ending, TheTailOfALaunchersRefusalIsNoHealthyJob) {
    int refusals = 0;
    for (const auto& log_case : log_cases()) {
        const auto& text = log_case.logs.front().text;
        for (const auto* sentence :
             {"Alternatively, you can use the", "* an inability to create"}) {
            const auto start = text.find(sentence);
            if (start == text.npos) continue;
            ++refusals;
            EXPECT_THAT(root_of(text.substr(start)).id,
                        ::testing::AnyOf("not-enough-slots", "launcher-unreachable"))
                << log_case.name;
        }
    }
    EXPECT_GT(refusals, 2);
}

}  // namespace
}  // namespace fabscope::diag
