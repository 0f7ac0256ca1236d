// Logs that cannot tell whether the job failed of its error.

#include <gtest/gtest.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

const std::string refused_launch =
    "There are not enough slots available in the system to satisfy the 64\n";
const std::string own_error = "ERROR: could not bind rank 1 to core 49\n";
const std::string no_descriptors = "tile cache: open: Too many open files\n";
const std::string last_step = "step 7 loss 0.25\n";

bool says(std::string_view id, const std::vector<LogText>& logs) {
    const auto explanation = explain_texts(logs);
    EXPECT_TRUE(explanation.root_cause) << logs.front().text;
    return finding_with(explanation, id) != nullptr;
}

TEST(Doubt, AFinishThatMayFollowTheCauseIsPointedOut) {
    const std::string finish = "Total wall time: 0:01:02\n";
    const auto retried = explained(refused_launch + steps(3) + "fit complete, model saved\n");
    EXPECT_EQ(verdict_of(retried), "not-enough-slots");
    const auto* hint = finding_with(retried, "also-finished");
    ASSERT_NE(hint, nullptr);
    EXPECT_EQ(hint->evidence.at(0).text, "fit complete, model saved");
    EXPECT_EQ(hint->evidence.at(0).line, 5);
    EXPECT_EQ(finding_with(retried, "end-not-shown"), nullptr);
    EXPECT_TRUE(says("also-finished", {{"a.err", refused_launch}, {"a.out", finish}}));

    EXPECT_EQ(finding_with(explained(finish), "also-finished"), nullptr);
    EXPECT_FALSE(says("also-finished", {{"a.log", finish + refused_launch}}));
    EXPECT_FALSE(
        says("also-finished", {{"a.log", refused_launch + "Job completed successfully\n"}}));
}

TEST(Doubt, AResultBelowTheCauseIsQuotedIfNoEndIsShown) {
    const auto explanation = explained(no_descriptors + steps(2) + last_step + "bye\n");
    EXPECT_EQ(verdict_of(explanation), "fd-limit");
    const auto* doubt = finding_with(explanation, "end-not-shown");
    ASSERT_NE(doubt, nullptr);
    EXPECT_EQ(doubt->severity, Severity::warning);
    EXPECT_EQ(doubt->evidence.at(0).text, "step 7 loss 0.25");
    EXPECT_EQ(doubt->evidence.at(0).line, 4);

    EXPECT_FALSE(says("end-not-shown", {{"a.log", last_step + no_descriptors}}));
}

TEST(Doubt, OnlyAnErrorThatJobsSurviveIsDoubted) {
    EXPECT_TRUE(says("end-not-shown", {{"a.err", own_error}, {"a.out", last_step}}));
    for (const std::string fatal :
         {"PRTE has lost communication with a remote daemon.\n",
          "terminate called after throwing an instance of 'std::bad_alloc'\n",
          "--> FOAM FATAL ERROR:\n",
          "ERROR: Lost atoms: original 32000 current 31999 (src/thermo.cpp:494)\n",
          "If srun is being used to launch application,  6 singletons will be started.\n"}) {
        EXPECT_FALSE(says("end-not-shown", {{"a.err", fatal + last_step}, {"a.out", last_step}}))
            << fatal;
    }
}

TEST(Doubt, ALaunchersOrAnExceptionsEndSettlesIt) {
    for (const std::string end :
         {"srun: error: n1: task 1: Exited with exit code 1\n",
          "Abort(3) on node 0 (rank 0 in comm 0): application called MPI_Abort(MPI_COMM_WORLD, 3) "
          "- process 0\n",
          "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-02T03:04:05 ***\n",
          "Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\n"}) {
        EXPECT_FALSE(says("end-not-shown", {{"a.err", end}, {"a.out", no_descriptors + last_step}}))
            << end;
    }
}

TEST(Doubt, MakesTheCauseOnlyLikely) {
    EXPECT_EQ(root_of(last_step + no_descriptors).confidence, Confidence::confirmed);
    EXPECT_EQ(root_of(no_descriptors + last_step).confidence, Confidence::likely);
    EXPECT_EQ(root_of(refused_launch).confidence, Confidence::confirmed);
    EXPECT_EQ(root_of(refused_launch + "JOB DONE\n").confidence, Confidence::likely);
}

TEST(Doubt, IsNotRaisedForAJobThatWasSeenToFail) {
    const auto explanation = explain_texts({{"a.log", no_descriptors + last_step}}, Failure::seen);
    ASSERT_EQ(explanation.findings.size(), 1);
    EXPECT_EQ(explanation.findings.front().id, "fd-limit");
    EXPECT_EQ(explanation.findings.front().confidence, Confidence::confirmed);
}

TEST(Doubt, IsSettledByAnAccountOfFailureAndNotByAScriptsStatusOfZero) {
    const auto beside = [](const char* account) {
        return explain_texts({{"a.log", no_descriptors + steps(3)}, {"sacct.txt", account}});
    };
    const auto failed = beside("4711|FAILED|1:0\n");
    EXPECT_EQ(verdict_of(failed), "fd-limit");
    EXPECT_EQ(finding_with(failed, "end-not-shown"), nullptr);

    const auto completed = beside("4711|COMPLETED|0:0\n");
    EXPECT_EQ(verdict_of(completed), "fd-limit");
    const auto* doubt = finding_with(completed, "end-not-shown");
    ASSERT_NE(doubt, nullptr);
    EXPECT_FALSE(mentions(doubt->fix, "sacct")) << "it asks for what it was given";
}

}  // namespace
}  // namespace fabscope::diag
