// Scripts that go on from a failed launch.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

using ::testing::HasSubstr;

const std::string box_border = std::string(74, '-') + '\n';
const std::string lost_connection =
    "[n1][[19200,1],1][btl_tcp_frag.c:242:mca_btl_tcp_frag_recv] mca_btl_tcp_frag_recv: readv "
    "failed: Connection timed out (110)\n";
const std::string mpiruns_end = "  Process name: [[19200,1],1]\n  Exit code:    14\n" + box_border;
const std::string sruns_report = "srun: error: n1: task 1: Exited with exit code 14\n";
const std::string plot_without_data = script_traceback + "FileNotFoundError: out.dat not found.\n";
const std::string plot_of_no_rows = script_traceback + "IndexError: list index out of range\n";

TEST(LaterCommands, TheirErrorsChangeNoReportedLaunchsCause) {
    const std::string restart = "ERROR: Cannot open restart file a.rst\n" + box_border +
                                "MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\n";
    int launches = 0;
    for (const auto& log_case : log_cases()) {
        const auto& text = log_case.logs.front().text;
        if (log_case.logs.size() != 1 ||
            !(mentions(text, "  Exit code:  ") || mentions(text, " noticed that process rank"))) {
            continue;
        }
        ++launches;
        for (const auto& later :
             {plot_without_data, plot_of_no_rows, restart,
              std::string("job.sh: line 9: 4711 Segmentation fault      ./average\n")}) {
            EXPECT_EQ(verdict_on(text + later), verdict_on(text)) << log_case.name << later;
        }
    }
    EXPECT_GT(launches, 10);
}

TEST(LaterCommands, TheLaterFailureIsAWarningWithItsCause) {
    const auto explanation = explained(lost_connection + mpiruns_end + plot_of_no_rows);
    EXPECT_EQ(explanation.root_cause->id, "peer-died");
    const auto* later = finding_with(explanation, "later-errors");
    ASSERT_NE(later, nullptr);
    EXPECT_EQ(later->severity, Severity::warning);
    EXPECT_THAT(later->summary, HasSubstr("application-crash"));
    EXPECT_THAT(later->evidence.at(0).text, HasSubstr("IndexError"));
}

TEST(LaterCommands, ASingleLaunchHasNone) {
    for (const auto& log_case : log_cases())
        EXPECT_EQ(finding_with(explain_texts(log_case.logs), "later-errors"), nullptr)
            << log_case.name;
    const std::string hydra =
        "[proxy:0@n1] main (proxy/pmip.c:123): demux engine error waiting for event\n"
        "=   PID 140 RUNNING AT n2\n=   EXIT CODE: 139\n";
    EXPECT_EQ(verdict_on(lost_connection + hydra), "application-crash on n2");
    const auto launch = lost_connection + sruns_report;
    for (const std::string error :
         {"[rank8]: FileNotFoundError: a.bin\n", "[rank8]: KeyError: 3\n"})
        EXPECT_EQ(root_of(launch + error).id, "application-crash") << error;
    EXPECT_EQ(verdict_on(lost_connection + "cat: r3.out: No such file or directory\n" +
                         "srun: error: n2: task 3: Segmentation fault\n"),
              "application-crash on n2");
}

TEST(LaterCommands, AnAbortStillQuotesTheErrorThatWasPastedBelowIt) {
    const auto root = root_of("MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\n" +
                              sruns_report + "ERROR: Cannot open file data.lj\n");
    EXPECT_THAT(root.evidence.back().text, HasSubstr("data.lj"));
}

TEST(LaterCommands, ACrashThatSrunReportsMayBeARanks) {
    const auto launch = lost_connection + sruns_report + '\n';
    EXPECT_EQ(root_of(launch + plot_of_no_rows).id, "peer-died");
    EXPECT_EQ(root_of(launch + plot_of_no_rows + sruns_report).id, "application-crash");
    EXPECT_EQ(root_of(launch + "srun: error: n2: task 3: Segmentation fault\n").id,
              "application-crash");
}

TEST(LaterCommands, TheShellsReportIsOfARankOnlyAboveSruns) {
    const std::string crash = "job.sh: line 9: 4711 Segmentation fault      ./average\n";
    EXPECT_EQ(root_of(lost_connection + sruns_report + crash).id, "peer-died");
    EXPECT_EQ(root_of(lost_connection + crash + sruns_report).id, "application-crash");
}

TEST(LaterCommands, TheirCrashDoesNotExplainAnEarlierKillForMemory) {
    const std::string kill =
        "slurmstepd: error: StepId=1.0 exceeded memory limit (9 > 8), being killed\n";
    EXPECT_EQ(root_of(kill + plot_of_no_rows).id, "out-of-memory-kill");
    EXPECT_EQ(root_of(kill + steps(5) + plot_of_no_rows).id, "application-crash");
}

TEST(LaterCommands, ALoopThatTheScriptKilledRanOutOfNoMemory) {
    EXPECT_EQ(verdict_on(steps(5) +
                         "job.sh: line 9:  304 Killed                  ( for i in $(seq 40);\n"),
              "none");
}

TEST(LaterCommands, AMissingFileBelowAPeersComplaintIsNotItsCause) {
    const std::string preamble = "cp: cannot stat 'notes.txt': No such file or directory\n";
    EXPECT_EQ(root_of(lost_connection + plot_without_data).id, "peer-died");
    EXPECT_EQ(root_of(preamble + lost_connection + plot_without_data).id, "peer-died");
    EXPECT_EQ(root_of(plot_without_data + lost_connection + mpiruns_end).id, "application-crash");
    EXPECT_EQ(root_of(lost_connection + plot_of_no_rows).id, "application-crash");
    EXPECT_EQ(verdict_on_two_files(plot_without_data, lost_connection), "application-crash");
}

TEST(LaterCommands, AnErrorAfterALaunchThatWorkedIsNotPutDownToTheFirst) {
    EXPECT_EQ(root_of(lost_connection + mpiruns_end + steps(5) + plot_of_no_rows).id,
              "application-crash");
}

TEST(LaterCommands, AComplaintThatTheLaunchWorkedOnFromStartsNone) {
    EXPECT_EQ(root_of(lost_connection + steps(9) + plot_without_data + mpiruns_end).id,
              "application-crash");
}

TEST(LaterCommands, AStreamThatWasPastedBelowTheOtherHoldsNone) {
    const std::string no_results = "cp: cannot stat 'out.nc': No such file or directory\n";
    const auto refused =
        ucx_line("n1:4061:0", "connect(fd=26, dest_addr=10.0.0.2:5481) failed: Connection refused");
    const std::string unreachable =
        "[n1:04061] pml_ucx.c:424  Error: ucp_ep_create(proc=1) failed: Destination is "
        "unreachable\n";
    EXPECT_EQ(root_of(unreachable + mpiruns_end + no_results + refused).id, "tcp-connect-failed");
    const std::string hydras_banner =
        "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n=   EXIT CODE: 9\n\n"
        "YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Killed (signal 9)\n\n";
    EXPECT_EQ(root_of(hydras_banner + plot_of_no_rows).id, "application-crash");
    EXPECT_EQ(root_of(module_error + mpiruns_end + plot_without_data).id, "application-crash");
}

TEST(LaterCommands, TheSchedulersWordOfTheJobStillCounts) {
    EXPECT_EQ(root_of(lost_connection + mpiruns_end + plot_without_data +
                      "slurmstepd: error: Detected 1 oom-kill event(s) in StepId=7.batch\n")
                  .id,
              "out-of-memory-kill");
    EXPECT_EQ(root_of(lost_connection + sruns_report + plot_without_data +
                      "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-03-04T10:00:00 DUE TO "
                      "NODE FAILURE ***\n")
                  .id,
              "node-failure");
}

TEST(LaterCommands, AScriptsCopiesAndItsStatusAreNoSignOfWork) {
    std::string copies;
    for (int file = 0; file < 60; ++file)
        copies += fmt::format("  1,048,576 100%   {}.25MB/s    0:00:00 (xfr#{})\n", file, file);
    for (const std::string& end : {copies, std::string("Successfully completed.\n"),
                                   std::string("All runs completed successfully\n")}) {
        EXPECT_EQ(root_of(lost_connection + end).id, "peer-died") << end;
    }
    std::string own;
    for (int part = 0; part < 60; ++part) own += fmt::format("{0}% done, {0}.25 MB/s\n", part);
    EXPECT_EQ(verdict_on("ERROR: no cache\n" + own), "none");
    EXPECT_EQ(verdict_on(steps(5) + "sweep complete, 0 step(s) failed\n"), "none");
}

TEST(LaterCommands, AFinishThatWasPastedBelowThemChangesNothing) {
    EXPECT_EQ(
        root_of(lost_connection + sruns_report + plot_of_no_rows + "Total wall time: 0:01:02\n").id,
        "peer-died");
}

TEST(LaterCommands, MpirunsReportOfTheirAbortIsTheirsToo) {
    EXPECT_EQ(
        root_of(mpiruns_end + "Reading the basis\n" + box_border +
                "MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\n" + box_border +
                "node n1 exiting improperly. There are three reasons this could occur:\n")
            .id,
        "application-abort");
}

}  // namespace
}  // namespace fabscope::diag
