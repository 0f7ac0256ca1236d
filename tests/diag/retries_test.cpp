// Launches that fail and are tried again.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

using ::testing::HasSubstr;

const std::string attempt_without_route =
    ucx_line("n1:4061:0", "connect(fd=26, dest_addr=10.0.0.2:5481) failed: No route to host") +
    "srun: error: n1: task 0: Exited with exit code 15\n";
const std::string attempt_that_crashes = "srun: error: n2: task 3: Segmentation fault\n";
const std::string second_attempt = "solver attempt 2 of 3\n";

TEST(Retries, AnAttemptThatGetsToWorkClearsTheOneBefore) {
    for (const std::string words :
         {"[10:56:54] attempt 2 of 3\n", "== Attempt 2/5 ==\n", "### try 2 of 2\n",
          "Restarting (2)...\n", "ERROR: mpirun failed with status 15, retrying\n",
          "Falling back to TCP\n",
          "[default] Worker group FAILED. 2/3 attempts left; will restart worker group\n"}) {
        EXPECT_EQ(verdict_on(fmt::format("{}{}{}", attempt_without_route, words, steps(9))), "none")
            << words;
    }
}

TEST(Retries, TheEarlierFailureIsAWarningWithItsCauseAndRemedy) {
    const auto alone = root_of(attempt_without_route);
    const auto explanation = explained(attempt_without_route + second_attempt + steps(9));
    const auto* earlier = finding_with(explanation, "earlier-attempts");
    ASSERT_NE(earlier, nullptr);
    EXPECT_EQ(earlier->severity, Severity::warning);
    EXPECT_THAT(earlier->summary, HasSubstr("tcp-connect-failed"));
    EXPECT_EQ(earlier->fix, alone.fix);
    EXPECT_EQ(earlier->evidence, alone.evidence);
}

TEST(Retries, TheLastAttemptsFailureIsTheRootCause) {
    const auto explanation =
        explained(attempt_without_route + second_attempt + steps(9) + attempt_that_crashes);
    EXPECT_EQ(verdict_of(explanation), "application-crash on n2");
    EXPECT_EQ(explanation.findings.at(1).id, "earlier-attempts");
}

TEST(Retries, AnAttemptThatDoesNoWorkClearsNothing) {
    const auto retried = attempt_without_route + second_attempt;
    for (const auto& rest :
         {std::string(), attempt_that_crashes, std::string("Job completed successfully\n")}) {
        EXPECT_EQ(verdict_on(retried + rest), verdict_on(attempt_without_route + rest)) << rest;
        EXPECT_EQ(finding_with(explained(retried + rest), "earlier-attempts"), nullptr) << rest;
    }
}

TEST(Retries, ALoopsLastWordsAnnounceNoAttempt) {
    const auto attempt = attempt_without_route + "mpirun failed, retrying\n";
    EXPECT_EQ(root_of(attempt + attempt + attempt + steps(9)).id, "tcp-connect-failed");
    EXPECT_EQ(root_of(attempt_without_route + "attempt 3 failed\n" + steps(9)).id,
              "tcp-connect-failed");
}

TEST(Retries, TheNextCaseOfASweepIsNoAttempt) {
    for (const std::string words :
         {"case 2 of 3\n", "Restarting from step 100\n", "connection failed, retrying\n"}) {
        EXPECT_EQ(root_of(fmt::format("{}{}{}", attempt_without_route, words, steps(9))).id,
                  "tcp-connect-failed")
            << words;
    }
    EXPECT_EQ(root_of(attempt_without_route + steps(50) + second_attempt + steps(9)).id,
              "tcp-connect-failed");
}

TEST(Retries, AnErrorInAnotherFileMayBeAnyAttempts) {
    EXPECT_EQ(verdict_on_two_files(attempt_that_crashes, second_attempt + steps(9)),
              "application-crash on n2");
}

}  // namespace
}  // namespace fabscope::diag
