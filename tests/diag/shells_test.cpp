// The lines are those that the shells and wrappers printed for a program that raised each signal.

#include <gtest/gtest.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

/// As in a job whose script goes on to its last `echo`.
std::string verdict_in_a_script(const std::string& report) {
    return verdict_on(steps(6) + report + "\nJob ended at 07:30\n");
}

TEST(Shells, ReportACrashWithNoCoreFileAndNoPath) {
    for (const auto* report :
         {"job.sh: line 1:  4711 Segmentation fault      python3 m.py",
          "job.sh: line 1:  4711 Bus error               solver in.dat",
          "job.sh: line 1:  4711 Floating point exceptiontimeout 5 solver",
          "job.sh: line 1:  4711 Floating point exception(core dumped) solver",
          "job.sh: line 1: 4711: Memory fault", "Floating exception",
          "Command terminated by signal 7", "xargs: ./solver: terminated by signal 11"})
        EXPECT_EQ(verdict_in_a_script(report), "application-crash") << report;
}

TEST(Shells, NameTheLimitsInTheirOwnWords) {
    EXPECT_EQ(verdict_in_a_script("Cputime limit exceeded"), "time-limit");
    EXPECT_EQ(verdict_in_a_script("job.sh: line 1: 4711: Exceeded CPU time limit"), "time-limit");
    EXPECT_EQ(verdict_in_a_script("Filesize limit exceeded"), "filesystem-unwritable");
    EXPECT_EQ(verdict_in_a_script("Command terminated by signal 9"), "out-of-memory-kill");
}

TEST(Shells, ABareKilledIsAKillForMemoryOnlyIfNothingElseFailed) {
    EXPECT_EQ(verdict_in_a_script("Killed"), "out-of-memory-kill");
    EXPECT_EQ(verdict_in_a_script("ERROR: the mesh is inverted\nKilled"), "unknown");
    EXPECT_EQ(verdict_on("Killed\n" + steps(50)), "none");
}

TEST(Shells, AJobThatAnotherSignalOrItsScriptEndedIsNotHealthy) {
    for (const auto* report :
         {"job.sh: line 1:  4711 Trace/breakpoint trap   solver", "Bad system call", "Abort",
          "job.sh: line 1: 4711: Abort(coredump)", "job.sh: line 1:  4711 Alarm clock    solver",
          "job.sh: line 1: SCRATCH: unbound variable", "job.sh: 1: SCRATCH: parameter not set",
          "SCRATCH: Undefined variable.", "job.sh:3: parse error near `\\n'"})
        EXPECT_EQ(verdict_in_a_script(report), "unknown") << report;
}

TEST(Shells, AnUnsetVariableInASourcedFileIsOutlived) {
    EXPECT_EQ(verdict_on("/opt/env.sh: line 9: PS1: unbound variable\n" + steps(50)), "none");
}

TEST(Shells, SayThatTheProgramOrTheLauncherIsMissing) {
    for (const auto* report :
         {"./solver: Command not found.", "srun: Command not found.",
          "job.sh:2: command not found: srun", "job.sh: line 1: ./solver: not found",
          "job.sh: line 1: /opt/app/bin/solver: No such file or directory",
          "job.sh: line 1: /opt/mpi/mpirun: No such file or directory",
          "job.sh: 1: ./solver: Exec format error",
          "timeout: failed to run command ‘./solver’: No such file or directory"})
        EXPECT_EQ(verdict_on(std::string(report) + '\n'), "executable-not-found") << report;
}

TEST(Shells, AMissingHelperDoesNotDisplaceALaterError) {
    for (const std::string report :
         {"job.sh: line 1: /opt/tools/bin/plot: No such file or directory\n",
          "/usr/bin/python3: No module named plots\n"})
        EXPECT_EQ(verdict_on(report + steps(60) + "ERROR: negative density\n"), "unknown")
            << report;
}

TEST(Shells, AnErrorOfTheSetUpLongBeforeDoesNotHideAKill) {
    EXPECT_EQ(verdict_on("job.sh: line 3: plot: command not found\n" + steps(900) +
                         "srun: error: n3: task 5: Killed\n"),
              "out-of-memory-kill on n3");
}

TEST(Shells, AWrappersStatusTellsWhichSignalEndedItsRank) {
    const auto ended_with = [](const std::string& status) {
        return root_of(
            "An MPI communication peer process has unexpectedly disconnected.  This\n"
            "mpirun detected that one or more processes exited with non-zero status, thus causing\n"
            "  Process name: [[19346,1],3]\n  Exit code:    " +
            status + '\n');
    };
    EXPECT_EQ(ended_with("139").id, "application-crash");
    EXPECT_EQ(ended_with("139").ranks, std::vector{3});
    EXPECT_EQ(ended_with("132").id, "illegal-instruction");
    EXPECT_EQ(ended_with("137").id, "out-of-memory-kill");
}

}  // namespace
}  // namespace fabscope::diag
