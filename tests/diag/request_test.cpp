// Options and settings that a launcher refuses, or goes on without.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

using ::testing::HasSubstr;

const std::string no_slots =
    "There are not enough slots available in the system to satisfy the 64\n";
const std::string refused_value =
    "An invalid value was supplied for an enum variable.\n\n  Variable     : opal_cuda_support\n";
const std::string opal_init_failed = "It looks like opal_init failed for some reason; your\n";

TEST(Request, ARefusalNeedHoldNoWordOfFailure) {
    for (const std::string refusal :
         {"srun: option '--exact' doesn't allow an argument\n",
          "A mapping policy was given that requires a value, but no value for it was given\n",
          "A rank is missing its location specification:\n"}) {
        EXPECT_EQ(verdict_on(refusal), "launcher-usage-error") << refusal;
    }
}

TEST(Request, AnOptionThatSrunGoesOnWithoutIsNoCause) {
    for (const std::string remark :
         {"srun: error: Ignoring unrecognized power option (9)\n",
          "srun: error: Compression type 'zip' unknown, disabling compression support.\n",
          "srun: Access denied for prolog.sh: No such file or directory\n"}) {
        EXPECT_EQ(verdict_on(remark + greetings), "none") << remark;
    }
}

TEST(Request, ARefusedValueIsTheCauseOnlyIfOpenMpiEndsOnIt) {
    const auto root = root_of(refused_value + opal_init_failed +
                              "  --> Returned value -18 instead of OPAL_SUCCESS\n");
    EXPECT_EQ(root.id, "launcher-usage-error");
    EXPECT_THAT(root.summary, HasSubstr("opal_cuda_support"));

    EXPECT_EQ(verdict_on(refused_value + greetings), "none");
    const auto other_failure = explained(refused_value + opal_init_failed);
    EXPECT_EQ(verdict_of(other_failure), "unknown");
    EXPECT_EQ(finding_with(other_failure, "setting-ignored"), nullptr);
}

TEST(Request, AValueThatUcxRefusesIsNamedInTheFix) {
    const auto refusal = ucx_line("n1:7", "ERROR Invalid value for RNDV_THRESH: 'lots'");
    EXPECT_THAT(root_of(refusal + opal_init_failed).fix, HasSubstr("ends in RNDV_THRESH"));
    EXPECT_EQ(verdict_on(refusal + greetings), "none");
}

TEST(Request, AJobMayRunWithoutAComponentThatItAskedFor) {
    const std::string missing =
        "A requested component was not found, or was unable to be opened.\n"
        "Host:      n1\nFramework: mtl\nComponent: psm2\n";
    EXPECT_EQ(verdict_on(missing + greetings), "none");
    EXPECT_EQ(verdict_on(missing), "transport-unavailable on n1");
    EXPECT_EQ(verdict_on(greetings + missing + opal_init_failed), "transport-unavailable on n1");
}

TEST(Request, AJobThatItsPartitionCannotHoldIsRejectedUntilItStarts) {
    const std::string queued =
        "srun: Requested partition configuration not available now\n"
        "srun: job 3 queued and waiting for resources\n";
    EXPECT_EQ(verdict_on(queued), "job-rejected");
    EXPECT_EQ(verdict_on(queued + "srun: job 3 has been allocated resources\n"), "none");
}

TEST(Request, ACrashIsNoConsequenceOfARefusedLaunch) {
    const auto explanation = explained(no_slots + steps(3) + "Segmentation fault (core dumped)\n");
    EXPECT_EQ(cause_of_effect(explanation, "application-crash"), "");
    const auto* crash = finding_with(explanation, "application-crash");
    ASSERT_NE(crash, nullptr);
    EXPECT_EQ(crash->severity, Severity::error);
}

TEST(Request, OnlyTheLauncherEndsAJobForAMissingFileOfSettings) {
    const std::string border(74, '-');
    const auto boxed = [&](const std::string& text) {
        return border + '\n' + text + border + '\n';
    };
    EXPECT_EQ(verdict_on(boxed("Process 19 Unable to locate the variable file \"ib.conf\" in the "
                               "following search path:\n   /etc\n")),
              "none");
    EXPECT_EQ(verdict_on(boxed("Unable to locate the variable file:\n   /etc/ib.conf\n")),
              "launcher-usage-error");
}

TEST(Request, TheLaunchersOwnCrashIsNoRanks) {
    const std::string crash =
        "[n1:04021] Signal: Segmentation fault (11)\n"
        "[n1:04021] [ 8] mpirun(+0x12bf)[0x55f1485dd2bf]\n";
    EXPECT_THAT(root_of(crash).summary, HasSubstr("The launcher itself"));
    const std::string report =
        "mpirun noticed that process rank 1 with PID 0 on node n2 exited on signal 11\n";
    EXPECT_THAT(root_of(report + crash).summary, ::testing::Not(HasSubstr("launcher")));
}

TEST(Request, SlurmsReasonForAnyRefusalIsQuoted) {
    const std::string refusal = "sbatch: error: Batch job submission failed: ";
    const auto root = root_of(refusal + "Time limit specification required, but not provided\n");
    EXPECT_EQ(root.id, "job-rejected");
    EXPECT_TRUE(mentions(root.summary, "Time limit specification required")) << root.summary;
    EXPECT_EQ(verdict_on(refusal + "Requested node configuration is not available\n"),
              "not-enough-slots");
    EXPECT_EQ(verdict_on(refusal + "Socket timed out on send/recv operation\n"), "unknown");
}

TEST(Request, ARefusalThatReadsLikeAWarningIsAFailure) {
    const std::string no_memory_binding = "support binding memory to the process location.\n";
    EXPECT_EQ(verdict_on(no_memory_binding), "none");
    EXPECT_EQ(verdict_on(no_memory_binding +
                         "The provided memory binding policy requires that PRRTE abort the\n"),
              "binding-failed");
    EXPECT_EQ(verdict_on("An option was included on the mpirun command line that requires\n"
                         "an argument, but no argument was given:\n"),
              "launcher-usage-error");
}

TEST(Request, TheNextJobsRefusalDoesNotOutrankThisOnesCrash) {
    for (const std::string refusal :
         {"Unable to open file post.sh", "Batch script is empty!",
          "Batch job submission failed: Invalid job array specification"}) {
        const auto line = fmt::format("sbatch: error: {}\n", refusal);
        EXPECT_EQ(verdict_on("Segmentation fault\n" + line), "application-crash") << refusal;
    }
}

}  // namespace
}  // namespace fabscope::diag
