// Errors in a line that says that the program goes on.

#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

const Strings remarks_in_passing{
    "[r3] WARN | no I/O server (MPI_ERR_RANK: invalid rank), writing from all ranks\n",
    "mmap of the lattice failed: Cannot allocate memory; using 4k pages\n",
    "optional snapshot a.vti skipped: No space left on device\n"};

TEST(PassingRemarks, AreWarningsInAJobThatIsSeenAtWork) {
    for (const auto& remark : remarks_in_passing) {
        const auto explanation = explained(remark + steps(3));
        EXPECT_EQ(verdict_of(explanation), "none") << remark;
        EXPECT_EQ(explanation.findings.at(0).severity, Severity::warning) << remark;
        EXPECT_EQ(explanation.findings.at(0).evidence.at(0).text + '\n', remark);
        EXPECT_EQ(verdict_on_two_files(remark, steps(3)), "none") << remark;
    }
}

TEST(PassingRemarks, StandIfNoWorkFollows) {
    for (const auto& remark : remarks_in_passing) {
        EXPECT_NE(verdict_on(remark), "none") << remark;
        EXPECT_NE(verdict_on(steps(3) + remark), "none") << remark;
    }
}

TEST(PassingRemarks, CountInFullIfTheJobFailed) {
    const auto work = remarks_in_passing.back() + steps(3);
    EXPECT_EQ(root_of(work + "srun: error: n1: task 0: Exited with exit code 1\n").id,
              "filesystem-unwritable");
    EXPECT_EQ(root_of(work + "a.h5: No space left on device\n").id, "filesystem-unwritable");
}

TEST(PassingRemarks, AreNotALibrarysWarningsNorAWait) {
    EXPECT_EQ(
        root_of("WARNING: Open MPI failed to TCP connect to a peer MPI process.  This\n" + steps(3))
            .id,
        "tcp-connect-failed");
    EXPECT_EQ(root_of("WARN | write: No space left on device, waiting for room\n" + steps(3)).id,
              "filesystem-unwritable");
}

}  // namespace
}  // namespace fabscope::diag
