// The fix and the check suit the line that is quoted.

#include <gmock/gmock.h>

#include "diag/logs/site_rules.hpp"
#include "tests/diag/log_cases.hpp"
#include "tests/support/temp_folder.hpp"

namespace fabscope::diag {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Advice, EachExampleGetsACauseOfItsAdviceAndItsWords) {
    for (const auto* advice : Catalogue::built_in().advice()) {
        for (const auto& example : advice->examples) {
            SCOPED_TRACE(example);
            const auto root = root_of(example + '\n');
            EXPECT_THAT(advice->advises, ::testing::Contains(root.id));
            EXPECT_THAT(root.fix, HasSubstr(advice->fix));
            EXPECT_THAT(root.check, HasSubstr(advice->check.substr(0, advice->check.find('{'))));
        }
    }
}

TEST(Advice, FollowsTheFirstLine) {
    const std::string fault = "forrtl: severe (174): SIGSEGV, segmentation fault occurred\n";
    const std::string no_input = "Fortran runtime error: End of file\n";
    EXPECT_THAT(root_of(fault + no_input).fix, HasSubstr("backtrace"));
    EXPECT_THAT(root_of(no_input + fault).fix, HasSubstr("open or read a file"));
}

TEST(Advice, FollowsTheReasonInABox) {
    const std::string box =
        "A call to mkdir was unable to create the desired directory:\n\n  Directory: "
        "/tmp/ompi.n1.0\n  Error:     ";
    EXPECT_THAT(root_of(box + "Read-only file system\n").fix, HasSubstr("for writing"));
    EXPECT_THAT(root_of(box + "No space left on device\n").fix, HasSubstr("Free space"));
}

TEST(Advice, LeavesATablesOwnWords) {
    const auto root = root_of(
        "[n1:04021] Signal: Segmentation fault (11)\n"
        "[n1:04021] [ 8] mpirun(+0x12bf)[0x55f1485dd2bf]\n");
    EXPECT_THAT(root.check, HasSubstr("mpirun -n 1 true"));
}

TEST(Advice, AProgramsOwnWatchdogIsNotHccls) {
    const auto root = root_of("ERROR: rank 2 is stuck in MPI_Allreduce\n");
    EXPECT_EQ(root.id, "collective-timeout");
    EXPECT_THAT(root.fix, Not(HasSubstr("HCCL")));
}

TEST(Advice, NamesTheJobOnlyIfThereIsOne) {
    const auto end_of = [](const std::string& id) {
        return "slurmstepd: error: *** JOB " + id +
               " ON n1 CANCELLED AT 10:00 DUE TO TIME LIMIT ***\n";
    };
    EXPECT_THAT(root_of(end_of("4711")).check, HasSubstr("sacct -j 4711 "));
    const auto two = explain_texts({{"a.log", end_of("4711")}, {"b.log", end_of("4712")}});
    EXPECT_THAT(two.root_cause.value_or(Finding{}).check, HasSubstr("sacct -j JOB "));
    EXPECT_THAT(root_of("slurmstepd: error: Detected 1 oom_kill event in StepId=4711.0.\n").check,
                HasSubstr("sacct -j 4711 "));
    EXPECT_THAT(
        root_of("Resuming SLURM_JOB_ID=4700\nsrun: error: n4: task 52: Out Of Memory\n").check,
        HasSubstr("sacct -j JOB "));
    const auto killed =
        explain_texts({{"slurm-4711_3.out", "srun: error: n4: task 52: Out Of Memory\n"}});
    EXPECT_THAT(killed.root_cause.value_or(Finding{}).check, HasSubstr("sacct -j 4711_3 "));
}

TEST(Advice, OfASiteReplacesAnyWordsAndChangesNoCause) {
    const testing::TempFolder folder;
    const auto rules = folder.write("site.toml",
                                    "[[advice]]\nid = 'job-cancelled'\nmatch = 'PREEMPT'\n"
                                    "fix = 'Submit job {job} to the long queue.'\n");
    const auto log =
        folder.write("job.log", "*** JOB 7 ON n1 CANCELLED AT 10:00 DUE TO PREEMPTION ***\n");
    const auto root =
        explain_paths({.paths = {log}, .rule_files = {rules}}).root_cause.value_or(Finding{});
    EXPECT_EQ(root.id, "job-cancelled");
    EXPECT_EQ(root.fix, "Submit job 7 to the long queue.");
    EXPECT_THAT(root.check, HasSubstr("sacct --duplicates"));
}

}  // namespace
}  // namespace fabscope::diag
