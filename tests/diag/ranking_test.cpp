// Which of several causes in one job's logs is the root.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

const std::string lost_peer = "An MPI communication peer process has unexpectedly disconnected.\n";

TEST(Ranking, ACrashAfterTheTimeLimitIsNotItsCause) {
    const std::string limit =
        "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-03-04T10:00:00 DUE TO TIME LIMIT "
        "***\n";
    const std::string crash =
        "[n2:4021 :0:4021] Caught signal 11 (Segmentation fault: address not "
        "mapped to object at address (nil))\n";
    EXPECT_EQ(root_of(limit + crash).id, "time-limit");
    EXPECT_EQ(root_of(crash + limit).id, "application-crash");
}

TEST(Ranking, OfTwoCausesThatExplainEachOtherTheFirstIsTheRoot) {
    const std::string lost = "ORTE has lost communication with a remote daemon.\n";
    const std::string end = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-03-04T10:00:00 ";
    const auto limit = end + "DUE TO TIME LIMIT ***\n";
    EXPECT_EQ(root_of(limit + lost).id, "time-limit");
    EXPECT_EQ(root_of(end + "***\n" + lost).id, "job-cancelled");
    EXPECT_EQ(root_of(end + "DUE TO PREEMPTION ***\n" + lost).id, "job-cancelled");
    EXPECT_EQ(root_of(lost + end + "DUE TO JOB REQUEUE ***\n").id, "node-failure");
    EXPECT_EQ(root_of(lost + limit).id, "node-failure");
    EXPECT_EQ(verdict_of(explain_texts({{"a.err", limit}, {"b.out", lost}})), "node-failure");
}

TEST(Ranking, AStoreThatWentAwayWasNotUnreachable) {
    const std::string store = "The connection to the C10d store has failed.\n";
    EXPECT_EQ(root_of(store).id, "tcp-connect-failed");
    EXPECT_EQ(root_of("RuntimeError: Broken pipe\n" + store).id, "peer-died");
}

TEST(Ranking, AWarningGivesWayToALaterFatalReason) {
    const std::string fatal = "./app: error while loading shared libraries: libz.so.1\n";
    for (const std::string warning : {
             "None of the TCP networks specified to be included for out-of-band communications\n",
             "The OpenFabrics (openib) BTL failed to initialize while trying to\n",
             "It appears as if there is not enough space for /tmp/s (the shared-memory backing\n",
             "No PMIx server was reachable, but a PMI1/2 was detected.\n",
             "./app: Symbol `ompi_mpi_int' has different size in shared object\n",
             "NCCL WARN NET/IB : mlx5_0:1 Got async event : port error\n",
         }) {
        EXPECT_EQ(root_of(warning + fatal).id, "library-missing") << warning;
    }
}

TEST(Ranking, AFollowUpGivesWayToTheReasonBeforeIt) {
    const std::string pmi = "MPIR_pmi_init(99): PMI_Init returned -1\n";
    EXPECT_EQ(root_of(pmi).id, "pmi-mismatch");
    EXPECT_EQ(root_of("Unable to get host entry for n9\n" + pmi).id, "hostname-unresolved");

    const std::string reporter = "rtGetDevMsg execute failed, reason=[context pointer null]\n";
    EXPECT_EQ(root_of(reporter).id, "no-device-context");
    EXPECT_EQ(root_of("ERROR: aclInit, error code is 100000\n" + reporter).id, "unknown");
}

TEST(Ranking, ARankThatFoundNoEndpointIsNotAlsoMissing) {
    const auto explanation = explained(
        "PSM was unable to open an endpoint. Please make sure that the network link is\n"
        "node n2 exiting improperly. There are two reasons this could occur:\n");
    EXPECT_EQ(verdict_of(explanation), "endpoint-resources-exhausted");
    EXPECT_EQ(cause_of_effect(explanation, "rank-missing"), "endpoint-resources-exhausted");
}

TEST(Ranking, AHangUpOrCtrlCShowsThatTorchrunWasCancelled) {
    const auto after_signal = [](const std::string& number) {
        return root_of("api.SignalException: Process 7 got signal: " + number +
                       "\n[ERROR] (PID:7, Device:-1, RankID:-1) ERR99999 UNKNOWN application "
                       "exception\n");
    };
    EXPECT_EQ(after_signal("1").id, "job-cancelled");
    EXPECT_EQ(after_signal("2").id, "job-cancelled");
    EXPECT_EQ(after_signal("3").id, "unknown");
}

TEST(Ranking, ALimitThatAScriptCouldNotRaiseMattersOnlyIfRegisteringFails) {
    const std::string refusal =
        "job.sh: line 4: ulimit: max locked memory: cannot modify limit: Operation not permitted\n";
    EXPECT_EQ(verdict_on(refusal), "none");
    EXPECT_EQ(verdict_on(refusal + "Couldn't register MR\n"), "memlock-limit");
}

TEST(Ranking, APeersCrashOutranksTheChainOfErrorsThatItSetsOff) {
    const std::string crash = "[n3:9 :0:9] Caught signal 11 (Segmentation fault)\n";
    const auto refused =
        ucx_line("n2:7", "ERROR connect(fd=9, dest_addr=10.0.0.3:4021) failed: Connection refused");
    const std::string no_endpoint =
        "[n2:00007] Error: ucp_ep_create(proc=2) failed: Destination is unreachable\n";
    EXPECT_EQ(verdict_on(crash + refused + no_endpoint), "application-crash on n3");
    EXPECT_EQ(verdict_on(crash + no_endpoint + refused), "application-crash on n3");
    EXPECT_EQ(root_of(refused + no_endpoint + crash).id, "tcp-connect-failed");
    EXPECT_EQ(root_of(no_endpoint + crash + refused).id, "tcp-connect-failed");
}

TEST(Ranking, ARankThatLeftExplainsOnlyOtherHostsFailedConnections) {
    const std::string refused =
        "WARNING: Open MPI failed to TCP connect to a peer MPI process.\n  Local host: n2\n"
        "  Message:    connect() to 10.0.0.3:1024 failed\n";
    EXPECT_EQ(verdict_on(refused + "node n3 exiting improperly.\n"),
              "rank-missing/undetermined on n3");
    const std::string own_end = "node n2 exiting improperly.\n";
    EXPECT_EQ(verdict_on(refused + own_end), "tcp-connect-failed on n2");
    EXPECT_EQ(verdict_on(own_end + refused), "tcp-connect-failed on n2");
    EXPECT_EQ(verdict_on_two_files(own_end, refused), "tcp-connect-failed on n2");
}

TEST(Ranking, PeersThatGoAsTheSchedulerEndsTheJobAreNotItsCause) {
    const std::string woken = "srun: got SIGCONT\n";
    const std::string cancelled = "*** JOB 7 ON n1 CANCELLED AT 2024-01-02T03:04:05 ***\n";
    EXPECT_EQ(root_of(cancelled + lost_peer).id, "job-cancelled");
    EXPECT_EQ(root_of(woken + lost_peer + cancelled).id, "job-cancelled");
    EXPECT_EQ(root_of(woken + lost_peer + "CANCELLED DUE TO TIME LIMIT\n").id, "time-limit");
    EXPECT_EQ(root_of(lost_peer + woken + cancelled).id, "peer-died");

    const std::string daemon = "[n1:00268] PMIX ERROR: UNREACHABLE in file ptl_base.c at line 9\n";
    EXPECT_EQ(root_of(cancelled + daemon).id, "job-cancelled");
    EXPECT_EQ(root_of(daemon + cancelled).id, "unknown");
}

TEST(Ranking, ATaskKilledWithItsStepWasNotKilledForMemory) {
    const std::string cancelled = "*** STEP 7.0 ON n1 CANCELLED AT 2024-01-02T03:04:05 ***\n";
    const std::string killed = "srun: error: n1: task 0: Killed\n";
    EXPECT_EQ(root_of(cancelled + killed).id, "unknown");
    EXPECT_EQ(root_of(killed + cancelled).id, "out-of-memory-kill");
}

TEST(Ranking, AFaultInTheProgramsOwnCodeIsNoGpuBufferInMpi) {
    const std::string fault =
        "CUDA ready\n[n1:7:0:7] Caught signal 11 (Segmentation fault: invalid permissions for "
        "mapped object at address 0x7f4e6ba00000)\n";
    EXPECT_EQ(root_of(fault + " 3  ./solver() [0x401091]\n").id, "application-crash");
    EXPECT_EQ(root_of(fault + " 3  /lib/libucp.so.0()\n13  ./solver() [0x401091]\n").id,
              "gpu-buffer-unsupported");
}

TEST(Ranking, OpenMpi4sErrorsUnderOpenMpi5sLauncherShowAMix) {
    const std::string errors =
        "[n1:04021] [[7,0],0] ORTE_ERROR_LOG: Out of resource in file show_help.c at line 9\n"
        "A requested component was not found\nFramework: btl\nComponent: sm\n";
    const std::string end = " detected that one or more processes exited with non-zero status\n";
    EXPECT_EQ(root_of(errors + "prterun" + end).id, "version-mismatch");
    EXPECT_EQ(root_of(errors + "mpirun" + end).id, "transport-unavailable");
}

TEST(Ranking, SingletonsThatEachFinishAreNotTheJobAskedFor) {
    const auto run_of = [](int copies, std::string_view size) {
        return fmt::format(
            "No PMIx server was reachable, but a PMI1/2 was detected.\nIf srun is being used to "
            "launch application,  {} singletons will be started.\n{}\n{}",
            copies, size, steps(8));
    };
    EXPECT_EQ(root_of(run_of(2, "Hello from rank 0 of 1")).id, "pmi-mismatch");
    EXPECT_EQ(root_of(run_of(16, "npes = 1")).id, "pmi-mismatch");
    EXPECT_EQ(verdict_on(run_of(1, "Hello from rank 0 of 1")), "none");
    EXPECT_EQ(verdict_on(run_of(2, "Hello from rank 0 of 12")), "none");
}

TEST(Ranking, RanksThatEachSayTheyAreAloneWereNotStartedTogether) {
    const std::string alone = "Hello from rank 0 of 1\n";
    EXPECT_EQ(verdict_on(alone + alone), "pmi-mismatch");
    EXPECT_EQ(verdict_on(alone + "Goodbye from rank 0 of 1\n"), "none");
    EXPECT_EQ(verdict_on(alone + alone + greetings), "none");
    EXPECT_EQ(verdict_on(alone + "$ mpirun -np 1 ./hello\n" + alone), "none");
    EXPECT_EQ(verdict_on("Hello from thread 0, rank 0 of 1\nHello from thread 1, rank 0 of 1\n"),
              "none");

    const std::string complaint = "solver: needs 4 ranks, but this is rank 0 of 1\n";
    const std::string abort = "MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\n";
    EXPECT_EQ(verdict_on(complaint + abort + abort), "pmi-mismatch");
    EXPECT_EQ(verdict_on(complaint + complaint + abort), "application-abort");
    EXPECT_EQ(verdict_on(abort + abort), "application-abort");
}

TEST(Ranking, TheSignalThatMpirunNamesOutranksTheSurvivorsComplaints) {
    const std::vector<std::pair<std::string, std::string>> ends{
        {"exited on signal 24 (CPU time limit exceeded).\n", "time-limit"},
        {"exited on signal 25 (File size limit exceeded).\n", "filesystem-unwritable on n2"},
        {"exiting improperly.\n", "rank-missing/undetermined on n2"}};
    const std::string timeout =
        "[n1:00007] Error: mca_pml_ucx_send_nbr failed: -80, Endpoint timeout\n";
    for (const auto& [end, verdict] : ends) {
        for (const auto& complaint : {lost_peer, timeout})
            EXPECT_EQ(verdict_on(fmt::format("{}on node n2 {}", complaint, end)), verdict) << end;
    }
    // A person ends a job that hangs with this one.
    const std::string terminated = "on node n2 exited on signal 15 (Terminated).\n";
    EXPECT_EQ(verdict_on(lost_peer + terminated), "job-cancelled on n2");
    EXPECT_EQ(root_of("Transport retry count exceeded\n" + terminated).id, "rdma-peer-unreachable");
}

TEST(Ranking, AnEndpointThatTimesOutOnceARankHasEndedShowsNoFabricFault) {
    const std::string timeout = "Error: mca_pml_ucx_send_nbr failed: -80, Endpoint timeout\n";
    const std::string ended = "Primary job  terminated normally, but 1 process returned\n";
    const std::string signal = "exited on signal 15 (Terminated).\n";
    EXPECT_EQ(verdict_on(ended + timeout + signal), "job-cancelled");
    EXPECT_EQ(verdict_on(timeout + ended + signal), "rdma-peer-unreachable");
}

TEST(Ranking, AConnectionThatWentSilentOutranksTheTimeLimit) {
    const std::string limit = "The user-provided time limit for job execution has been reached:\n";
    for (const auto& error :
         {std::string("mca_btl_tcp_frag_recv: readv failed: Connection timed out (110)\n"),
          ucx_line("n1:7",
                   "ERROR tcp_ep 0x1 (state=CONNECTED): recv(9) failed: No route to host")}) {
        const auto root = root_of(error + limit);
        EXPECT_EQ(root.id, "peer-died") << error;
        EXPECT_THAT(root.check, ::testing::HasSubstr("fabscope mesh")) << error;
        EXPECT_EQ(root_of(error + "MPI_ABORT was invoked on rank 0\n").id, "peer-died") << error;
        EXPECT_EQ(root_of(error + "=   EXIT CODE: 9\n").id, "peer-died") << error;
    }
}

TEST(Ranking, AJobThatHungOnAFailedRankDidNotMerelyRunOutOfTime) {
    const std::string limit =
        "slurmstepd: error: *** STEP 6.0 ON n1 CANCELLED AT 2024-05-01T10:17:11 DUE TO TIME LIMIT "
        "***\n";
    const std::string killed = "srun: error: n2: task 1: Killed\n";
    EXPECT_EQ(verdict_on(killed + limit), "out-of-memory-kill on n2");
    EXPECT_EQ(verdict_on(limit + killed), "time-limit");
    EXPECT_EQ(verdict_on_two_files(killed, limit), "time-limit");

    const std::string fatal = "Abort(1615247): Fatal error in internal_Init: Other MPI error\n";
    EXPECT_EQ(verdict_on(fatal + limit), "unknown");
    EXPECT_EQ(verdict_on(limit + fatal), "time-limit");
    for (const auto& loss : {killed, fatal}) {
        EXPECT_EQ(verdict_on(fmt::format("srun: Job step aborted\n{}{}", loss, limit)),
                  "time-limit");
        EXPECT_EQ(verdict_on(fmt::format("{}{}{}", loss, steps(80), limit)), "time-limit");
        EXPECT_NE(verdict_on(fmt::format("{}{}{}", steps(80), loss, limit)), "time-limit");
    }
    EXPECT_EQ(verdict_on(fatal + "TERM_RUNLIMIT: job killed after reaching LSF run time limit.\n"),
              "time-limit");

    EXPECT_THAT(root_of("srun: error: n2: task 1: Exited with exit code 3\n" + limit).summary,
                ::testing::HasSubstr("Task 1 had failed before"));
}

TEST(Ranking, AKillByTheScriptsTimeoutIsNotForMemory) {
    const std::string killed = "job.sh: line 9:  4711 Killed     timeout -k 5 60 mpirun ./a.out\n";
    EXPECT_EQ(verdict_on(killed), "unknown");
    EXPECT_EQ(verdict_on(lost_peer + killed), "peer-died");
}

TEST(Ranking, AConnectionThatWasResetHadBeenOpened) {
    const std::string error = "MPID_nem_tcp_connpoll(1826): Communication error with rank 1: ";
    EXPECT_EQ(verdict_on(error + "Connection reset by peer\n"), "peer-died");
    EXPECT_EQ(verdict_on(error + "Connection refused\n"), "tcp-connect-failed");
}

TEST(Ranking, AnotherPmlThanUcxIsNotBlamedOnUcx) {
    const std::string no_pml = "No components were able to be opened in the pml framework.\n";
    const std::string missing = "A requested component was not found\n";
    EXPECT_EQ(verdict_on(no_pml + "PML cm cannot be selected\n"), "transport-unavailable");
    EXPECT_EQ(verdict_on(missing + "Framework: mtl\nComponent: psm2\n" + no_pml),
              "transport-unavailable");
    EXPECT_EQ(verdict_on(missing + "Framework: pml\nComponent: ucx\n"), "pml-ucx-unavailable");
}

TEST(Ranking, AnAbortForAFailedMpiCallExplainsNothing) {
    const auto no_route =
        ucx_line("n2:7", "ERROR connect(fd=9, dest_addr=10.0.0.3:1) failed: No route to host");
    const std::string exception = "mpi4py.MPI.Exception: MPI_ERR_OTHER: known error not in list\n";
    const std::string abort = "MPI_ABORT was invoked on rank 1\n";
    EXPECT_EQ(root_of(no_route + exception + abort).id, "tcp-connect-failed");
    EXPECT_EQ(root_of(abort + no_route + exception).id, "application-abort");
}

TEST(Ranking, ALineWhoseNeedsAreUnmetRulesNothingOut) {
    EXPECT_EQ(root_of("CUDA ready\n[n1:04021] [[7,0],0] ORTE_ERROR_LOG: Not found in file a.c\n"
                      "[n1:04021] Signal: Segmentation fault (11)\n"
                      "[n1:04021] Signal code: Invalid permissions (2)\n")
                  .id,
              "gpu-buffer-unsupported");
}

TEST(Ranking, ARankWithNoTransportExplainsTheConnectionsThatItThenRefuses) {
    const auto no_device = ucx_line("n2:7", "WARN  network device 'eth1' is not available");
    const auto no_transport = ucx_line("n2:7", "ERROR   no active messages transport to n1:8");
    const auto refused =
        ucx_line("n3:9", "ERROR connect(fd=9, dest_addr=10.0.0.2:1) failed: Connection refused");
    EXPECT_EQ(verdict_on(no_device + no_transport + refused), "device-unavailable on n2");
    EXPECT_EQ(verdict_on(refused + no_transport), "tcp-connect-failed on n3");
}

TEST(Ranking, TooMuchMemoryIsNoLackOfSlots) {
    const std::string refusal =
        "srun: error: Unable to allocate resources: Requested node configuration is not "
        "available\n";
    EXPECT_EQ(verdict_on("srun: error: Memory specification can not be satisfied\n" + refusal),
              "job-rejected");
    EXPECT_EQ(verdict_on(refusal), "not-enough-slots");
}

TEST(Ranking, ADaemonWhoseRanksWereTalkingHadStarted) {
    const std::string not_started = "ORTE was unable to reliably start one or more daemons.\n";
    EXPECT_EQ(root_of(not_started).id, "launcher-unreachable");
    EXPECT_EQ(root_of(not_started + lost_peer).id, "node-failure");
    EXPECT_EQ(root_of(lost_peer + not_started).id, "node-failure");
}

TEST(Ranking, ADaemonThatSlurmEndedHadNotFailedToStart) {
    const std::string end = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-03-04T10:00:00 ";
    for (const auto* complaint :
         {"srun returned non-zero exit status (256) from launching\n",
          "An ORTE daemon has unexpectedly failed after launch and before\n",
          "ORTE was unable to reliably start one or more daemons.\n"}) {
        EXPECT_EQ(root_of(end + "DUE TO TIME LIMIT ***\n" + complaint).id, "time-limit")
            << complaint;
        EXPECT_EQ(root_of(end + "***\n" + complaint).id, "job-cancelled") << complaint;
        EXPECT_EQ(root_of(complaint + end + "***\n").id, "launcher-unreachable") << complaint;
    }
    const std::string killed = "srun returned non-zero exit status (36608) from launching\n";
    EXPECT_EQ(root_of(killed).id, "node-failure");
    EXPECT_EQ(root_of(end + "DUE TO TIME LIMIT ***\n" + killed).id, "time-limit");
}

TEST(Ranking, ARankThatExitedFirstIsWhyItsPeersLostIt) {
    const auto exit_with = [](int status) {
        return fmt::format(
            "the job to be terminated. The first process to do so was:\n\n  Process name: "
            "[[7,1],2]\n  Exit code:    {}\n",
            status);
    };
    const auto lost = lost_peer + "  Local host: n1\n  Peer host: n2\n";
    const std::string refused = "[n1:04021] connect() to 10.0.0.2:1024 failed\n";
    const auto root = root_of("ERROR: the mesh is cut\n" + lost + refused + exit_with(3));
    EXPECT_EQ(root.id, "application-abort");
    EXPECT_THAT(root.ranks, ::testing::ElementsAre(2));
    EXPECT_THAT(root.evidence.at(1).text, ::testing::HasSubstr("the mesh is cut"));

    EXPECT_EQ(root_of(lost + refused).id, "peer-died");
    EXPECT_EQ(root_of(lost + exit_with(14)).id, "peer-died");
    EXPECT_EQ(root_of(refused + lost + exit_with(1)).id, "tcp-connect-failed");
    EXPECT_EQ(root_of("Segmentation fault (core dumped)\n" + lost + exit_with(1)).id,
              "application-crash");
    EXPECT_EQ(root_of(exit_with(3)).id, "unknown");
}

TEST(Ranking, WhatRanksSayAsSlurmEndsThemIsNotTheCause) {
    const std::string end = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-03-04T10:00:00 ";
    const std::vector<std::pair<std::string, std::string>> ends{
        {end + "***\n", "job-cancelled"}, {end + "DUE TO TIME LIMIT ***\n", "time-limit"}};
    const std::vector<std::pair<std::string, std::string>> complaints{
        {"[n1:04021] Signal: Segmentation fault (11)\n", "application-crash"},
        {"connect() to 10.0.0.2:1024 failed\n", "tcp-connect-failed"},
        {lost_peer + "  Exit code:    1\n", "application-abort"}};
    for (const auto& [line, reason] : ends) {
        for (const auto& [complaint, cause] : complaints) {
            EXPECT_EQ(root_of(line + complaint).id, reason) << complaint;
            EXPECT_EQ(root_of(complaint + line).id, cause) << reason;
            EXPECT_THAT(verdict_on_two_files(line, complaint), ::testing::StartsWith(cause))
                << reason;
        }
    }
    EXPECT_EQ(root_of(end + "***\nncclSystemError: System call failed\n").id, "job-cancelled");
    EXPECT_EQ(root_of(end + "DUE TO JOB REQUEUE ***\n" + end + "DUE TO NODE FAILURE ***\n").id,
              "node-failure");
}

TEST(Ranking, AKilledTaskExplainsTheBoxForAConnectionToIt) {
    const std::string log = steps(5) +
                            "srun: error: n2: task 2: Killed\nWARNING: Open MPI failed to TCP "
                            "connect to a peer MPI process.  This\n"
                            "  Error:      Operation now in progress (115)\n";
    for (const auto& preamble : {std::string(), module_error})
        EXPECT_EQ(root_of(preamble + log).id, "out-of-memory-kill");
    EXPECT_EQ(finding_with(explained(log), "other-errors"), nullptr);
}

TEST(Ranking, AWokenSrunShowsThatItsStepWasCancelledFromOutside) {
    const std::string step =
        "slurmstepd: error: *** STEP 1.0 ON n1 CANCELLED AT 2025-03-04T10:00:00 ***\n";
    const std::string woken = "srun: got SIGCONT\n";
    EXPECT_EQ(root_of(woken + step).id, "job-cancelled");
    EXPECT_EQ(root_of(step).id, "unknown");
    EXPECT_EQ(root_of(woken + step + "srun: error: Node failure on n2\n").id, "node-failure");
    EXPECT_EQ(root_of("ERROR: no mesh\n" + woken + step).id, "unknown");
    EXPECT_EQ(root_of(woken + "srun: error: n2: task 1: Exited with exit code 3\n" + step).id,
              "unknown");
    EXPECT_EQ(verdict_on(woken + steps(3)), "none");
}

TEST(Ranking, ACrashAfterAPeersAddressWasNotFoundIsNotTheCause) {
    const std::string no_address =
        "[n2:04021] pml_ucx.c:178  Error: Failed to receive UCX worker address: Not found (-13)\n";
    const std::string crash = "[n1:4022 :0:4022] Caught signal 11 (Segmentation fault: at (nil))\n";
    EXPECT_EQ(root_of(no_address + crash).id, "unknown");
    EXPECT_EQ(root_of(crash + no_address).id, "application-crash");
}

}  // namespace
}  // namespace fabscope::diag
