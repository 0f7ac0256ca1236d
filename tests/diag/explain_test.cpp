// Whole logs in, verdicts out.

#include "diag/explain.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "base/collections.hpp"
#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Explain, GetsEveryCaseRight) {
    ASSERT_GE(log_cases().size(), 140);
    for (const auto& log_case : log_cases()) {
        SCOPED_TRACE(log_case.name);
        const auto explanation = explain_texts(log_case.logs);
        const auto root = explanation.root_cause.value_or(Finding{});
        EXPECT_EQ(root.id, log_case.id);
        if (!explanation.root_cause) continue;
        EXPECT_EQ(root, explanation.findings.front());
        EXPECT_EQ(root.variant, log_case.variant ? log_case.variant : root.variant);
        EXPECT_EQ(root.hosts, log_case.hosts.empty() ? root.hosts : log_case.hosts);
        EXPECT_EQ(root.ranks, log_case.ranks.empty() ? root.ranks : log_case.ranks);
        EXPECT_FALSE(root.evidence.empty() || root.fix.empty());
    }
}

TEST(Explain, TurnsAPastedCommandIntoTheSweepThatWouldSettleIt) {
    const auto root = root_of(R"(It works with our other cards. 命令如下：
mpirun --mca pml ucx -x UCX_NET_DEVICES=mlx5_2:1 -x UCX_TLS=sm,rc_v -x UCX_IB_GID_INDEX=5 ./pingpong
ud_ep.c:280 Fatal: UD endpoint 0x1a2b3c4 to <no debug data>: unhandled timeout error
[left:00811] *** Process received signal ***
[left:00811] Signal: Aborted (6)
[right:912  :0:912] ud_ep.c:280 Fatal: UD endpoint 0x5d6e7f8 to <no debug data>: unhandled timeout error
)");
    EXPECT_EQ(root.id, "rdma-peer-unreachable");
    EXPECT_EQ(
        root.check,
        "fabscope sweep --hosts left,right --tls sm,rc_v --device mlx5_2:1 --gid 5 --gid all");
    EXPECT_EQ(
        root.evidence.at(0),
        (Evidence{
            "ud_ep.c:280 Fatal: UD endpoint 0x1a2b3c4 to <no debug data>: unhandled timeout error",
            "job.log", 3}));
}

TEST(Explain, PutsAFailedEndpointBeforeTheMissingTransportThatFollows) {
    const auto explanation = explained(
        ucx_line("cn7:301",
                 "WARN  transport 'glex' is not available, please use one or more of: self, tcp") +
        ucx_line("cn7:301", "ERROR no usable transports/devices (asked glex on all devices)") +
        ucx_line("cn7:301", "ERROR Could not create endpoint on glex device #0") +
        "Abort(1) on node 0 (rank 0 in comm 0): Fatal error in PMPI_Init: Other MPI error\nyhrun: "
        "error: cn7: task 2: Killed\n");
    EXPECT_EQ(verdict_of(explanation), "endpoint-resources-exhausted on cn7");
    EXPECT_EQ(explanation.root_cause->confidence, Confidence::likely);
    EXPECT_THAT(explanation.root_cause->summary, HasSubstr("one node works"));
    EXPECT_EQ(cause_of_effect(explanation, "transport-unavailable"),
              "endpoint-resources-exhausted");
    EXPECT_EQ(cause_of_effect(explanation, "init-failed"), "transport-unavailable");
}

TEST(Explain, QuotesTheFirstErrorOfAFailureThatNoRuleKnows) {
    const auto root = root_of(
        "step 1\nERROR: the mesh has a hole\nERROR: giving up\nsrun: error: n1: task 0: Exited "
        "with exit code 2\n");
    EXPECT_EQ(root.id, "unknown");
    EXPECT_EQ(root.evidence.at(0).text, "ERROR: the mesh has a hole");
    EXPECT_EQ(verdict_on(ucx_line("n1:7", "ERROR something new") +
                         "[n1:00007] PML ucx cannot be selected\n"),
              "unknown on n1");
    EXPECT_EQ(verdict_on("Assertion failed in file socksm.c at line 9: n > 0\n"), "unknown");
}

TEST(Explain, FindsNoCauseInAJobThatOnlySoundsAlarming) {
    EXPECT_EQ(verdict_on("L2 error: 1.5e-07\nerror: 0.003\n0 errors\nexport UCX_LOG_LEVEL=ERROR\n"),
              "none");
    const auto memlock = ucx_line("n1:7",
                                  "ERROR mlx5_1: ibv_create_cq() failed: Cannot allocate memory. "
                                  "Please set max locked memory (ulimit -l) to 'unlimited'");
    const std::string finish = "4194304             12250.40\n";
    EXPECT_EQ(verdict_on(memlock + finish), "none");
    EXPECT_EQ(explained(memlock + finish).findings.at(0).severity, Severity::warning);
    EXPECT_EQ(verdict_on(finish + memlock), "memlock-limit on n1");
    EXPECT_EQ(verdict_on(memlock + finish + "srun: Job step aborted\n"), "memlock-limit on n1");
}

TEST(Explain, ACutMessageOutranksNoWholeOne) {
    const auto whole = ucx_line("n1:7", "ERROR no active messages transport to n2:8");
    for (const auto* cut : {"ERROR", "ERROR no", "FATAL unhand"}) {
        EXPECT_EQ(root_of(whole + ucx_line("n1:9", cut)).id, "no-common-transport") << cut;
        EXPECT_EQ(root_of(ucx_line("n1:9", cut)).id, "unknown") << cut;
    }
}

TEST(Explain, QuotesWordsOfFailureThatALogEndsOn) {
    const auto root = root_of("reading input\nsolver: could not open mesh.h5\ngiving up\n");
    EXPECT_EQ(root.id, "unknown");
    EXPECT_EQ(root.evidence.at(0), (Evidence{"solver: could not open mesh.h5", "job.log", 2}));
    EXPECT_EQ(verdict_on(std::string(300'000, '\n') + "the lookup failed"), "unknown");
    EXPECT_EQ(root_of("cannot split the grid\nsrun: Job step aborted\n").evidence.at(0).line, 1);
}

TEST(Explain, PassesWordsOfFailureThatAJobGotOver) {
    const std::string complaint = "could not open restart.h5\n";
    const std::string border = std::string(74, '-') + '\n';
    const Strings healthy{
        complaint +
            "step 1 error norm 1.0e-02\nstep 2 error norm 3.1e-04\nstep 3 error norm 2e-9 0.5\n",
        complaint + "Normal termination\n",
        "# OSU MPI Latency Test\n# Size  Latency (us)\n1   1.52\n2   1.53\n",
        "Error in L2 norm = 1.5e-07\n12 tests passed, 0 failed\nFailures: 0\n",
        complaint + "Figure of Merit (FOM_2): 2.5e+08\n",
        complaint + R"({"timestamp":7.5,"name":"complete","context":{"status":0}})",
        "Could not find tuning.cfg, using the defaults\n",
        "counters.db not found. Trying the summary without it.\n",
        "n1:7:7 [0] NCCL INFO NET/Plugin : Could not find: libnccl-net.so\n",
        border + "PMIx was unable to find a usable compression library\n" + border,
        border + "WARNING: knem was asked for.\nOpen MPI was unable to open it.\n" + border,
        border +
            "No OpenFabrics connection schemes reported that they were able to be\nused. The port "
            "is not supported.\n" +
            border,
    };
    for (const auto& text : healthy) EXPECT_EQ(verdict_on(text), "none") << text;
    EXPECT_EQ(verdict_on(healthy.back() + complaint + healthy.back()), "unknown");
    EXPECT_EQ(verdict_on("Failed while trying to read the mesh\n"), "unknown");
    EXPECT_EQ(verdict_of(explain_texts({{"job.err", complaint}, {"job.out", "JOB DONE\n"}})),
              "none");
}

TEST(Explain, PassesNoticesThatOnlySoundLikeAnEnd) {
    const std::string touched = "slurmstepd: error: Exceeded step memory limit at some point.\n";
    EXPECT_EQ(verdict_on(touched), "none");
    EXPECT_EQ(verdict_on(touched + "srun: error: n1: task 0: Killed\n"),
              "out-of-memory-kill on n1");
    EXPECT_EQ(verdict_on("Detected 12 illegal faces\nRemove unreachable sections of mesh\n"),
              "none");
    EXPECT_EQ(
        verdict_on(std::string(74, '-') +
                   "\nWARNING: A device was found on this host, but none of its ports is up,\n"
                   "or Open MPI was unable to use them\n"),
        "none");
}

TEST(Explain, TakesOnlyARepeatOfRankZerosComplaintForLoneRanks) {
    const std::string complaint = "This test requires exactly two processes\n";
    EXPECT_EQ(verdict_on(complaint), "unknown");
    EXPECT_EQ(verdict_on(complaint + complaint), "pmi-mismatch");
}

TEST(Explain, TakesAWarningForTheCauseOnlyOfWhatItExplains) {
    const auto warning = ucx_line("n1:7", "WARN  transport 'rc' is not available");
    EXPECT_EQ(verdict_on(warning +
                         "[n2:8:0:8] Caught signal 11 (Segmentation fault: address not mapped)\n"),
              "application-crash on n2");
    EXPECT_EQ(verdict_on(warning +
                         ucx_line("n2:8", "ERROR no active messages transport to <no debug data>")),
              "transport-unavailable on n1");
}

TEST(Explain, BlamesACrashForItsPeersTimeoutsButNotForItsOwn) {
    const std::string timeout =
        "[n1:7:0:7] ib_mlx5_log.c:143  Transport retry count exceeded on mlx5_0:1/IB\n";
    EXPECT_EQ(verdict_on(timeout + "[n2:8:0:8] Caught signal 11 (Segmentation fault)\n"),
              "application-crash on n2");
    EXPECT_EQ(verdict_on(timeout + "[n1:7:0:7] Caught signal 11 (Segmentation fault)\n"),
              "rdma-peer-unreachable on n1");
}

TEST(Explain, ReadsOpenMpi5sVerdictWhereverItWraps) {
    const auto words = split(
        "prterun noticed that process rank 1 with PID 119 on node n2 exited on signal 9 (Killed).",
        " ");
    for (auto wrap = std::ranges::find(words, "exited"); wrap + 1 != words.end(); ++wrap) {
        const auto text = join({words.begin(), wrap}, " ") + '\n' + join({wrap, words.end()}, " ");
        EXPECT_EQ(verdict_on(text), "out-of-memory-kill on n2") << text;
    }
}

TEST(Explain, KeepsALogsTextOutOfTheShell) {
    EXPECT_EQ(root_of("slurmstepd: error: execve(): a;rm$(id): No such file or directory\n").check,
              "command -v 'a;rm$(id)' || ls -l 'a;rm$(id)'");
    EXPECT_EQ(root_of("execvp error on file -rf (No such file or directory)\n").check,
              "command -v PROGRAM || ls -l PROGRAM");
}

TEST(Explain, NamesNoCauseThatALineDoesNotShow) {
    for (const std::string line : {
             "srun: error: Unable to create step for job 7: Socket timed out on send/recv\n",
             "f(9): OFI endpoint open failed (ofi_init.c:9:f:Invalid argument)\n",
         }) {
        EXPECT_EQ(root_of(line).id, "unknown") << line;
    }
}

TEST(Explain, PassesASecondShutdownOfCannButNoOtherInnerError) {
    const std::string heading = "EH9999: Inner Error!\n";
    const std::string trace = "    TraceBack (most recent call last):\n";
    const std::string twice = "[Error]: Repeated deinitialization.\n" + heading +
                              "EH9999: [Finalize][Acl]repeatedly finalized[FUNC:F][FILE:f.cpp]\n" +
                              trace;
    EXPECT_FALSE(explained(twice).root_cause);
    EXPECT_EQ(root_of(heading).id, "unknown");
    EXPECT_EQ(root_of(trace + "    the shape is odd[FUNC:F][FILE:f.cpp]\n").id, "unknown");
    EXPECT_EQ(root_of(heading + "EH9999: [PID: 7] the stream failed\n" + twice).id, "unknown");
}

TEST(Explain, PassesLinesThatOnlyHoldAnAlarmingWord) {
    for (const std::string line : {
             "-rw-r--r-- 1 ann users 85 Mar 11 08:42 ERROR\n",
             "drwxr-x---. 2 ann users 40 Mar 11 08:42 failed\n",
             "  ATOM   CHARGE   REL. ERROR\n",
             "[Modelarts Service Log][sidecar] stop upload_pid = 60 by signal SIGTERM\n",
         }) {
        EXPECT_FALSE(explained(line).root_cause) << line;
    }
}

TEST(Explain, PassesTheBodyOfANonFatalHelpBox) {
    EXPECT_FALSE(explained("  System call: open(2)\n"
                           "  Error:       No such file or directory (errno 2)\n"
                           "libcuda.so.1: cannot open shared object file: No such file or "
                           "directory\n")
                     .root_cause);
}

TEST(Wording, ABadAddressPointsAtTheBuffer) {
    const auto cause = root_of(
        "UCX  ERROR ibv_reg_mr(address=0x7f00, length=8, access=0xf) failed: Bad address\n"
        "UCX  ERROR failed to register address 0x7f00 (host) length 8 on md[1]=mlx5_0: "
        "Input/output error\n");
    EXPECT_EQ(cause.id, "memory-registration-failed");
    EXPECT_THAT(cause.fix, HasSubstr("count that is too large"));
}

TEST(Wording, ASettingWithTwoValuesIsNotStatedAsFact) {
    const auto cause = root_of(
        "export UCX_NET_DEVICES=mlx5_0:1\nmpirun -x UCX_NET_DEVICES=mlx5_1:1 ./app\n"
        "[n1:77:0:77] ud_ep.c:255  Fatal: UD endpoint 0x1 to <no debug data>: unhandled timeout "
        "error\n");
    EXPECT_EQ(cause.id, "rdma-peer-unreachable");
    EXPECT_THAT(cause.summary + cause.check, Not(HasSubstr("mlx5_0")));
}

}  // namespace
}  // namespace fabscope::diag
