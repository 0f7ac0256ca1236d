// Which of Python's, Java's and R's exceptions end a job.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "diag/explain.hpp"
#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

using ::testing::HasSubstr;

TEST(Exceptions, AnExceptionWithoutPythonsTracebackIsStillAnError) {
    std::string account;
    for (int line = 0; line < 50; ++line) account += "   Requeue=1 Restarts=0\n";
    EXPECT_EQ(verdict_on("Uncaught RangeError: no such cell\n" + account), "unknown");
}

TEST(Exceptions, ACrashIsNamedAfterTheProgramsExceptionAndNotCondas) {
    const auto root = root_of(
        "CommandNotFoundError: Your shell has not been properly configured\n"
        "Traceback (most recent call last):\nKeyError: 'nothing to restore'\n");
    EXPECT_EQ(root.id, "application-crash");
    EXPECT_THAT(root.summary, HasSubstr("KeyError"));
}

std::string raised_in(std::string_view function, std::string_view exception) {
    return fmt::format("Traceback (most recent call last):\n  File \"a.py\", line 7, in {}\n{}\n",
                       function, exception);
}

TEST(Exceptions, AProgramsMistakeMayNameACommunicationLibrary) {
    for (const auto* exception :
         {"ModuleNotFoundError: No module named 'mpi4py'", "KeyError: 'MPI_RANK'",
          "ImportError: cannot import name 'MPI' from 'mpi4py'",
          "TypeError: init() got an unexpected keyword argument 'timeout'",
          "FileNotFoundError: [Errno 2] No such file or directory: '/store/a.h5'"}) {
        EXPECT_THAT(root_of(raised_in("<module>", exception)).summary, HasSubstr(exception));
    }
    EXPECT_EQ(verdict_on(raised_in("<module>", "RuntimeError: NCCL Error 2")), "unknown");
    EXPECT_EQ(verdict_on(raised_in("probe", "KeyError: 'MPI_RANK'") + steps(60)), "none");
}

TEST(Exceptions, AMistakeInTheCleanUpAfterALostPeerIsNotTheCause) {
    const auto mistake = raised_in("<module>", "AttributeError: no attribute 'mpi_comm'");
    const std::string lost = "RuntimeError: Connection reset by peer\n";
    EXPECT_EQ(verdict_on(lost + mistake), "peer-died");
    EXPECT_EQ(verdict_on("*** JOB 7 CANCELLED AT 10:00 DUE TO PREEMPTION ***\n" + mistake),
              "job-cancelled");
    EXPECT_EQ(verdict_on(raised_in("run", "RuntimeError: NCCL Error 2") +
                         "During handling of the above exception, another\n" + mistake),
              "unknown");
    EXPECT_EQ(verdict_on(raised_in("<module>", "petsc4py.PETSc.Error: error code 98")), "unknown");
}

TEST(Exceptions, TagsMayCutTheNameOfAnUncaughtException) {
    EXPECT_EQ(verdict_on("[1,0]<stderr>:terminate called after throwing an instance of "
                         "'[1,0]<stderr>:std::bad_alloc[1,0]<stderr>:'\n"),
              "allocation-failed");
}

TEST(Exceptions, AnIgnoredExceptionHidesOnlyItsOwnTraceback) {
    const auto traceback = [](std::string_view rank, std::string_view exception) {
        return fmt::format(
            "{0}Traceback (most recent call last):\n{0}  File \"a.py\", line 7, in f\n{0}{1}\n",
            rank, exception);
    };
    const std::string announcement = "Exception ignored in: <function Pool.__del__ at 0x7f00>\n";
    const auto root = root_of("0: " + announcement + traceback("1: ", "ValueError: bad shape") +
                              traceback("0: ", "KeyError: 'a'"));
    EXPECT_THAT(root.summary, HasSubstr("ValueError"));
    EXPECT_EQ(verdict_on(announcement + "BrokenPipeError: [Errno 32] Broken pipe\n" +
                         traceback("", "torch.OutOfMemoryError: CUDA out of memory.")),
              "device-out-of-memory");
    EXPECT_NE(
        verdict_on(announcement + traceback("", "OSError: [Errno 28] No space left on device")),
        "none");
}

TEST(Exceptions, GrepsNumbersDoNotPartAnIgnoredExceptionFromItsFrames) {
    EXPECT_EQ(verdict_on("7:Exception ignored in: <function Store.__del__ at 0x7f90>\n"
                         "8:Traceback (most recent call last):\n"
                         "9:  File \"a.py\", line 9, in __del__\n10:AttributeError: no handle\n"),
              "none");
}

TEST(Exceptions, TwoRanksMayMixTheirIgnoredExceptions) {
    const std::string start =
        "Exception ignored in atexit callback: <function f at 0x7f00>\n"
        "Traceback (most recent call last):\n  File \"a.py\", line 7, in f\n";
    const std::string end = "    save()\nKeyError: 'a'\n";
    EXPECT_EQ(verdict_on(start + start + end + end), "none");
    EXPECT_EQ(verdict_on(start + start + end + end + raised_in("<module>", "KeyError: 'b'")),
              "application-crash");
}

TEST(Exceptions, ManyRanksMayMixWhatPythonIgnoresAsItStarts) {
    std::string log;
    for (const auto* piece : {"Error processing line 1 of /lib/x.pth:\n\n",
                              "  Traceback (most recent call last):\n"
                              "    File \"<string>\", line 1, in <module>\n"
                              "  ModuleNotFoundError: No module named 'old'\n\n"}) {
        for (int rank = 0; rank < 4; ++rank) log += piece;
    }
    EXPECT_EQ(verdict_on(log), "none");
    EXPECT_EQ(verdict_on(log + raised_in("<module>", "KeyError: 'b'")), "application-crash");
}

TEST(Exceptions, AnIgnoredExceptionOfABuiltInFunctionHasNoTraceback) {
    const std::string announcement =
        "Exception ignored in atexit callback: <built-in function rmdir>\n";
    const std::string exception = "FileNotFoundError: [Errno 2] No such file: 'cache'\n";
    EXPECT_EQ(verdict_on(announcement + exception), "none");
    EXPECT_EQ(verdict_on(announcement + steps(2) + "torch.OutOfMemoryError: CUDA out of memory.\n"),
              "device-out-of-memory");
    EXPECT_EQ(verdict_on(announcement + exception + exception), "application-crash");
    const auto of_two_ranks = announcement + announcement + exception + exception;
    EXPECT_EQ(verdict_on(of_two_ranks), "none");
    EXPECT_EQ(verdict_on(of_two_ranks + exception), "application-crash");
}

TEST(Exceptions, OnlyMultiprocessingGoesOnFromABusyNfsFile) {
    const std::string heading = "Traceback (most recent call last):\n";
    const std::string frames =
        "  File \"/lib/multiprocessing/util.py\", line 300, in _run_finalizers\n    finalizer()\n"
        "  File \"/lib/multiprocessing/util.py\", line 133, in _remove_temp_dir\n    rmtree(d)\n"
        "  File \"/lib/shutil.py\", line 681, in _rmtree_safe_fd\n    os.unlink(entry.name)\n";
    const std::string busy = "OSError: [Errno 16] Device or resource busy: '.nfs00000a1b2c'\n";
    const std::string own_frame = "  File \"train.py\", line 7, in <module>\n    main()\n";
    const auto tidying = heading + frames + busy;
    const auto crash = heading + own_frame + "KeyError: 'a'\n";
    EXPECT_EQ(explained(tidying).findings.at(0).id, "clean-up-noise");
    EXPECT_EQ(verdict_on(steps(5) + tidying), "none");
    EXPECT_EQ(verdict_on(heading + heading + frames + frames + busy + busy), "none");
    std::string flood;
    for (int epoch = 0; epoch < 5000; ++epoch) flood += tidying;
    EXPECT_EQ(verdict_on(flood), "none");
    EXPECT_THAT(root_of(flood + crash).summary, HasSubstr("KeyError"));
    EXPECT_THAT(root_of(crash + flood).summary, HasSubstr("KeyError"));
    EXPECT_EQ(verdict_on(heading + own_frame + busy), "application-crash");
    EXPECT_EQ(verdict_on(heading + heading + frames + own_frame + busy + busy),
              "application-crash");
    EXPECT_EQ(verdict_on(heading + frames + "Segmentation fault (core dumped)\n" + busy),
              "application-crash");
    EXPECT_NE(verdict_on(heading + frames + "OSError: [Errno 5] Input/output error\n"), "none");
}

TEST(Exceptions, ASemaphoreThatIsGoneAtExitIsHarmless) {
    const std::string heading = "Traceback (most recent call last):\n";
    const std::string gone =
        "  File \"/lib/multiprocessing/synchronize.py\", line 87, in _cleanup\n    "
        "sem_unlink(name)\n"
        "FileNotFoundError: [Errno 2] No such file or directory\n";
    const auto at_exit = explained(
        heading +
        "  File \"/lib/multiprocessing/util.py\", line 300, in _run_finalizers\n    f()\n" + gone);
    EXPECT_EQ(verdict_of(at_exit), "none");
    EXPECT_NE(finding_with(at_exit, "clean-up-noise"), nullptr);
    EXPECT_EQ(verdict_on(heading + "  File \"train.py\", line 7, in <module>\n    main()\n" + gone),
              "application-crash");
}

TEST(Exceptions, OnlyAnExceptionThatPythonIgnoredIsHarmless) {
    const std::string announcement = "Exception ignored in: <function Pool.__del__ at 0x7f00>\n";
    const std::string heading = "Traceback (most recent call last):\n";
    const std::string rest =
        "  File \"pool.py\", line 7, in close\n    raise KeyError(name)\nKeyError: 'a'\n";
    const auto ignored = announcement + heading + rest;
    EXPECT_EQ(verdict_on(ignored), "none");
    EXPECT_EQ(verdict_on(announcement + announcement + heading + heading + rest + rest), "none");
    std::string flood;
    for (int rank = 0; rank < 5000; ++rank) flood += ignored;
    EXPECT_EQ(verdict_on(flood), "none");
    EXPECT_EQ(verdict_on(heading + rest + ignored), "application-crash");
    EXPECT_EQ(verdict_on(ignored + heading + rest), "application-crash");
    EXPECT_EQ(verdict_on(announcement + steps(10) + heading + rest), "application-crash");
    EXPECT_EQ(verdict_on(announcement + heading + "Segmentation fault (core dumped)\n" + rest),
              "application-crash");
}

TEST(Exceptions, ALibraryMayAnnounceOneThatItCaught) {
    const std::string traceback =
        "Traceback (most recent call last):\n  File \"lib.py\", line 7, in <module>\n    load()\n"
        "TypeError: not a number\n";
    const std::string call_stack =
        "Call stack:\n  File \"train.py\", line 9, in <module>\n    log(a, b)\nMessage: 'loss'\n";
    for (const auto& caught :
         {fmt::format("--- Logging error ---\n{}{}", traceback, call_stack),
          "Could not load bitsandbytes native library: no GPU\n" + traceback}) {
        EXPECT_EQ(verdict_on(steps(5) + caught), "none") << caught;
        EXPECT_EQ(verdict_on(caught + traceback), "application-crash") << caught;
    }
}

TEST(Exceptions, ASyntaxErrorHasNoTraceback) {
    EXPECT_EQ(verdict_on("  File \"a.py\", line 7\n    print x\nSyntaxError: invalid syntax\n"),
              "application-crash");
    EXPECT_EQ(verdict_on("SyntaxError: invalid syntax\n" + steps(60)), "none");
}

TEST(Exceptions, AnIgnoredOneEndsAtItsNameAndNotAtAFunctionsLikeIt) {
    EXPECT_EQ(verdict_on(steps(5) + "Exception ignored in: <function Context.__del__ at 0x7f00>\n"
                                    "Traceback (most recent call last):\n"
                                    "  File \"gl.py\", line 9, in checkError\n    raise kind()\n"
                                    "gl.EGLError: no display\n"),
              "none");
}

TEST(Exceptions, RustsPanicGivesItsReasonInTheNextLine) {
    const std::string panic = "thread 'main' panicked at src/main.rs:7:9:\n";
    EXPECT_EQ(verdict_on(panic + "index out of bounds\n"), "application-crash");
    EXPECT_EQ(verdict_on(panic + "Os { code: 12, message: \"Cannot allocate memory\" }\n"),
              "allocation-failed");
}

TEST(Exceptions, ALoadersWorkerThatWasKilledIsNoCrash) {
    EXPECT_EQ(verdict_on(script_traceback +
                         "RuntimeError: DataLoader worker (pid 41) is killed by signal: Killed.\n" +
                         script_traceback +
                         "RuntimeError: DataLoader worker (pid(s) 41) exited unexpectedly\n"),
              "out-of-memory-kill");
}

TEST(Exceptions, AnotherRunsFinishClearsNoUncaughtException) {
    const auto traceback = [](std::string_view function, std::string_view exception) {
        return fmt::format(
            "Traceback (most recent call last):\n  File \"a.py\", line 7, in {}\n"
            "  File \"b.py\", line 9, in <module>\n{}\n",
            function, exception);
    };
    const auto next_run = steps(5) + "JOB DONE\n";
    for (const auto* exception : {"TimeoutError: no answer", "Exception: no data"}) {
        EXPECT_THAT(root_of(traceback("<module>", exception) + next_run).evidence.at(0).text,
                    HasSubstr(exception));
        EXPECT_EQ(verdict_on(traceback("fetch", exception) + next_run), "none") << exception;
    }
    // The headings are repeats of one line, and only what is below each tells them apart.
    const auto caught = traceback("fetch", "data.Missing: a");
    EXPECT_EQ(verdict_on(caught + caught + caught + next_run), "none");
    EXPECT_EQ(verdict_on(caught + caught + traceback("<module>", "data.Missing: a") + next_run),
              "unknown");
    EXPECT_EQ(verdict_on_two_files(traceback("<module>", "data.Missing: a"), next_run), "unknown");
    EXPECT_EQ(verdict_on("Traceback (most recent call last):  File \"a.py\", line 1, in <module>\n"
                         "  File \"b.py\", line 9, in <module>\n" +
                         next_run),
              "none");
    for (const std::string death : {"Exception in thread \"main\" java.io.IOException: no mesh\n",
                                    "Error in read.table(f): no lines\nExecution halted\n"}) {
        EXPECT_EQ(verdict_on(death + next_run), "application-crash") << death;
    }
}

TEST(Exceptions, HydrasLabelsTellTheRanksTracebacksApart) {
    const auto traceback = [](int rank) {
        return fmt::format(
            "[{0}] Traceback (most recent call last):\n[{0}]   File \"a.py\", line 7, in <module>\n"
            "[{0}]     log(a)\n[{0}] TypeError: not a number\n",
            rank);
    };
    const std::string announced = "[0] --- Logging error ---\n";
    EXPECT_EQ(verdict_on(announced + "[1] --- Logging error ---\n" + traceback(1) + traceback(0)),
              "none");
    EXPECT_EQ(verdict_on(announced + steps(20) + traceback(0)), "none");
    EXPECT_EQ(verdict_on(announced + traceback(1)), "application-crash");
}

TEST(Exceptions, ASummaryDoesNotDoubleTheirFullStop) {
    const std::string exception = "ValueError: The model is not known.";
    EXPECT_EQ(root_of(raised_in("<module>", exception)).summary, "A rank crashed: " + exception);
}

TEST(Exceptions, OneThatPassesOnACommandsStatusIsNoCrash) {
    const auto wrapper = raised_in("<module>", "flow.ProcessError: Command exited with status 137");
    EXPECT_EQ(verdict_on(wrapper), "unknown");
    EXPECT_EQ(verdict_on(raised_in("<module>", "RuntimeError: Solver failed with status 2")),
              "application-crash");
}

TEST(Exceptions, SubmititsAtTheTimeLimitIsNoCrash) {
    EXPECT_EQ(verdict_on(raised_in("<module>",
                                   "submitit.core.utils.UncompletedJobError: Job not requeued "
                                   "because: timed-out and not checkpointable.")),
              "time-limit");
    const std::string warned = "Caught signal SIGUSR2 on n1: this job is timed-out.\n";
    EXPECT_EQ(verdict_on(warned + "srun: Job step aborted: Waiting up to 32 seconds\n"),
              "time-limit");
    EXPECT_EQ(verdict_on(warned + steps(5)), "none");
}

TEST(Exceptions, AnExceptionMayFollowATagWithNoSpace) {
    EXPECT_EQ(verdict_on("[n1:1]Traceback (most recent call last):\n[n1:1]KeyError: 'momentum'\n"
                         "[n1:1]application called MPI_Abort(MPI_COMM_WORLD, 1) - process 1\n"),
              "application-crash");
}

}  // namespace
}  // namespace fabscope::diag
