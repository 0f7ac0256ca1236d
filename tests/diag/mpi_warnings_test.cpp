// What an MPI library says before it goes on, and the same words in a job that then fails.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

std::string box(std::string_view text) {
    return fmt::format("{0}\n{1}\n{0}\n", std::string(74, '-'), text);
}

std::string repeats_of(std::string_view topic) {
    return fmt::format("[n1:04021] 3 more processes have sent help message {}\n", topic);
}

const std::string init_failure = "*** An error occurred in MPI_Init\n";
const std::string no_worker = "[n1:00007] pml_ucx.c:309  Error: Failed to create UCP worker\n";
const std::string no_room = box("It appears as if there is not enough space for /dev/shm/seg.0");
const std::string no_locked_memory =
    box("The OpenFabrics (openib) BTL failed to initialize while trying to\n"
        "allocate some locked memory.  The failure occured here:");
/// What may stand below an error that a job hangs on.
constexpr std::array no_results{
    "^C\nHello from rank 0 of 1\n",
    "$ mpirun -x UCX_TLS=tcp ./a.out\nHello from rank 0 of 2\n",
    "Expected output:\nHello from rank 0 of 2\n",
    "Elapsed time: 0.512345678 seconds\n",
    "Node hours: 4.0067\n",
    "Even a hello world with 1 process on 2 nodes stops.\n",
    "Step 1: get UCX 1.15 and build it\n",
    "Rank 0 of 2: exiting\n",
    "It hangs here. It works on 1 node.\nWith 2 nodes it never starts.\n",
    "- Ubuntu 22.04\n- UCX 1.15\n- MLNX_OFED 5.8\n",
    "Rate: 100\nBase lid: 7\nSM lid: 1\n",
    "train.py:7: UserWarning: few workers\n",
    "  Space Requested: 4194312 B\n  Space Available: 65536 B\n"};

TEST(MpiWarnings, AnErrorInMpiInitIsClearedByTheProgramsOutputBelowIt) {
    const std::vector<std::pair<std::string, std::string>> errors{
        {no_room, "shm-exhausted"},
        {no_locked_memory, "memlock-limit"},
        {ucx_line("n1:7", "ERROR ibv_create_cq() failed. Please set max locked memory (ulimit -l)"),
         "memlock-limit"},
        {ucx_line("n1:7", "WARN  network device 'mlx5_0:1' is not available") +
             ucx_line("n1:7", "ERROR no usable transports/devices (asked rc on network:mlx5_0:1)"),
         "device-unavailable"},
        {ucx_line("n1:7", "ERROR shmget(size=8 flags=0x7b0) for fifo failed: No space left") +
             ucx_line("n1:7", "ERROR failed to make a pool") + no_worker,
         "shm-exhausted"},
        {box("But I couldn't open the help file:"), "installation-moved"},
        {ucx_line("n1:7", "ERROR scandir(/sys/class/net) failed: No such file"), "unknown"},
        {no_worker, "unknown"}};
    for (const auto& [error, id] : errors) {
        for (const auto& output :
             {greetings, std::string("# Size  Latency\n1        0.23\n"),
              std::string("Test PASSED\n"), std::string("[1] sum=3\n"),
              std::string("   4096    1000    2.17   1887.55\n"),
              std::string("   8192    2.05 | 3.998e-03    5\n"),
              std::string("node 1 : Hello world\n"), std::string("Largest error: 1.7516E-15\n")}) {
            EXPECT_EQ(verdict_on(error + output), "none") << error;
            EXPECT_EQ(root_of(output + error).id, id) << error;
            EXPECT_EQ(root_of(fmt::format("{}{}{}", error, output, init_failure)).id, id) << error;
        }
        EXPECT_EQ(root_of("JOB DONE\n" + error).id, id) << error;
        for (const auto* rest : no_results)
            EXPECT_EQ(root_of(error + rest).id, id) << error << rest;
    }
}

TEST(MpiWarnings, AnErrorInMpiInitIsClearedByAnySeriesOfFiguresBelowIt) {
    const auto rows = [](std::string_view form, int count) {
        std::string text;
        for (int row = 0; row < count; ++row) text += fmt::format(fmt::runtime(form), row + 8);
        return text;
    };
    const std::string day = "day {} KE= 0.250\n";
    EXPECT_EQ(verdict_on(no_room + rows(day, 5)), "none");
    EXPECT_EQ(verdict_on(no_room + rows("day {} KE= 2.5\n", 5)), "none");
    EXPECT_EQ(verdict_on(no_room + rows("it {} t=0.004s Ekin 9.9800e-01\n", 5)), "none");
    EXPECT_EQ(verdict_on(no_room + rows(day, 4)), "shm-exhausted");
    EXPECT_EQ(verdict_on(rows(day, 5) + no_room + rows(day, 1)), "shm-exhausted");
    EXPECT_EQ(verdict_on_two_files(no_room, rows(day, 5)), "shm-exhausted");
    for (const auto* form : {"day 1 KE= 0.250\n", "GPU {} has 15.50\n", "Level {}: dx = 0.2500\n",
                             "Block {} holds 12.50 MB\n", "Species {} mass = 4.0\n",
                             "   128   128   {}   0.25\n", "a({}) = ( 1.000000 0.000000 )\n"}) {
        EXPECT_EQ(verdict_on(no_room + rows(form, 8)), "shm-exhausted") << form;
    }
}

TEST(MpiWarnings, AnErrorInMpiInitIsClearedByARunInTheOtherFile) {
    for (const auto& error : {no_room, no_locked_memory, no_worker}) {
        EXPECT_EQ(verdict_on_two_files(error, steps(10)), "none") << error;
        EXPECT_NE(verdict_on_two_files(error, "Running on 2 nodes\n"), "none") << error;
    }
    const std::string result = "pi is 3.14180098\n";
    EXPECT_EQ(verdict_on_two_files(no_worker, ucx_line("n1:7", "ERROR no pool") + result), "none");
    EXPECT_EQ(verdict_on_two_files(no_worker, ucx_line("n1:8", "ERROR no pool") + result),
              "unknown on n1");
}

TEST(MpiWarnings, AnErrorThatMpiInitPassedIsNotTheCauseOfALaterCrash) {
    const std::string crash = "solver: a.c:7: f: Assertion `n > 0' failed.\n";
    const auto no_ucx = ucx_line("n1:7", "ERROR no usable transports/devices (asked rc)");
    for (const auto& error : {no_room, no_ucx}) {
        const auto run = error + steps(2);
        EXPECT_EQ(root_of(run + crash).id, "application-crash") << error;
        EXPECT_NE(root_of(error + crash).id, "application-crash") << error;
        EXPECT_NE(root_of(fmt::format("{}{}{}", run, init_failure, crash)).id, "application-crash");
    }
    const std::string apart = "At least one pair of MPI processes are unable to reach each other\n";
    EXPECT_EQ(root_of(no_ucx + greetings + apart).id, "transport-unavailable");
    EXPECT_EQ(root_of(no_room + greetings + apart).id, "shm-exhausted");
    EXPECT_EQ(root_of(no_room + steps(2) + "Bus error (core dumped)\n").id, "shm-exhausted");
}

TEST(MpiWarnings, APrefixHidesNoResult) {
    for (const auto* prefix :
         {"slurm-7.out:12:", "job.out:12:", "cpu001: ", "[0] ",
          "[1,0]<stdout>:", "[pod/mpijob-launcher/mpi] ", "2024-01-02T03:04:05.1234567Z "}) {
        for (const auto* result : {"Hello from rank 0 of 2", "8        0.23", "pi is 3.14159"})
            EXPECT_EQ(verdict_on(fmt::format("{0}{1}{0}{2}\n", prefix, no_worker, result)), "none")
                << prefix << result;
    }
}

TEST(MpiWarnings, AnErrorBelowMpiInitMayHangAJobThatHasGreeted) {
    const auto error = ucx_line("n1:7", "ERROR something new");
    EXPECT_EQ(verdict_on(error + greetings), "unknown on n1");
    EXPECT_EQ(verdict_on(no_worker + error + greetings), "unknown on n1");
    EXPECT_EQ(verdict_on("ERROR: no mesh\n" + no_worker + greetings), "unknown");
}

TEST(MpiWarnings, TheCountOfABoxsRepeatsIsNoNewError) {
    const auto shm = repeats_of("help-opal-shmem-mmap.txt / target full");
    const auto memlock = repeats_of("help-mpi-btl-openib.txt / init-fail-no-mem");
    EXPECT_EQ(verdict_on(no_room + greetings + shm), "none");
    const auto on_n2 = box("It appears as if there is not enough space for a\n  Local host:  n2");
    EXPECT_EQ(explained(on_n2 + greetings + shm).findings.at(0).hosts, Strings{"n2"});
    EXPECT_EQ(verdict_on(no_locked_memory + greetings + memlock), "none");
    EXPECT_EQ(root_of(shm + init_failure).id, "shm-exhausted");
    EXPECT_EQ(root_of(memlock + init_failure).id, "memlock-limit");
}

TEST(MpiWarnings, ABoxThatTheJobGoesOnFromIsNoCause) {
    for (const auto* text :
         {"Open MPI failed to open an OpenFabrics device.\n\n  Error (13):  Permission denied",
          "Open MPI's OFI driver detected multiple equidistant NICs from the current process,\n"
          "but had insufficient information to pick one.",
          "Open MPI tried to bind a new process to a specific set of processors,\n"
          "but ended up binding it to *all* processors.",
          "The requested number of processes exceeds the allocated\nnumber of slots:\n\n"
          "This creates an oversubscribed condition that may adversely",
          "An invalid value was supplied for an MCA variable."}) {
        EXPECT_EQ(verdict_on(box(text)), "none") << text;
        EXPECT_EQ(verdict_on(box(text) + "Segmentation fault\n"), "application-crash") << text;
        EXPECT_EQ(verdict_on(box(text) + "solver: could not open mesh.h5\n"), "unknown") << text;
    }
    EXPECT_EQ(verdict_on(box("Deactivating the openib BTL.") + "  Error: Mesh is corrupt\n"),
              "unknown");
    EXPECT_EQ(verdict_on(box("A new thing went wrong.\n\n  Error (5):  Some reason")), "unknown");
}

TEST(MpiWarnings, TheLibrariesOwnFiguresAreNoOutput) {
    for (const auto& figures :
         {box("WARNING: a port is down.\n\n  Local port:  1\n  Space Available: 65536 B"),
          repeats_of("a.txt / b") + "[n1:04021] Set a parameter to 0 to see all messages\n",
          ucx_line("n1:7", "DIAG tried 3 devices") + ucx_line("n1:8", "DIAG tried 3 devices")}) {
        EXPECT_EQ(root_of(no_room + figures).id, "shm-exhausted") << figures;
        EXPECT_EQ(verdict_on(fmt::format("{}{}{}", no_room, greetings, figures)), "none")
            << figures;
    }
    EXPECT_EQ(verdict_on(module_error + repeats_of("a.txt / b") + repeats_of("a.txt / c")),
              "unknown");
}

TEST(MpiWarnings, AnyComplaintOfOpenMpisIsClearedByOutputBelowIt) {
    for (const auto& complaint :
         {box("A new part was unable to start.\n\n  Error: Some reason (5)"),
          box("Open MPI failed an OFI Libfabric library call (fi_domain).  This is highly"),
          std::string("n1:rank0.a.out: Failed to modify a queue\n"),
          std::string("[1.5] [n1:7:0] parser.c:7 UCX  ERROR Invalid value for TLS\n"),
          std::string("[n1:04021] attach: unable to create a pool\n")}) {
        EXPECT_EQ(verdict_on(complaint + greetings), "none") << complaint;
        EXPECT_EQ(root_of(greetings + complaint).id, "unknown") << complaint;
        for (const auto* rest : no_results) EXPECT_NE(verdict_on(complaint + rest), "none") << rest;
        EXPECT_EQ(root_of(complaint + greetings + "could not open the mesh\n").id, "unknown");
    }
    EXPECT_NE(verdict_on(steps(5) + "[n1:04021] unable to copy a buffer\n" + steps(1)), "none");
    EXPECT_EQ(verdict_on("solver: unable to create a pool\n" + greetings), "unknown");
}

TEST(MpiWarnings, PmixMayComplainAfterTheResult) {
    const std::string error = "[n1:04021] PMIX ERROR: NO-PERMISSIONS in file dstore.c at line 7\n";
    EXPECT_EQ(verdict_on("pi is 3.14180098\n" + error), "none");
    EXPECT_EQ(verdict_on("Reading 2 files\n" + error), "unknown on n1");
    EXPECT_EQ(verdict_on(steps(20) + "[n1:04021] PMIX ERROR: TIMEOUT in file a.c at line 7\n"),
              "unknown on n1");
}

TEST(MpiWarnings, AFilesErrorIsTheProgramsToHandle) {
    for (const std::string error : {"restart: MPI_ERR_NO_SUCH_FILE: no such file or directory\n",
                                    "restart: File does not exist, error "
                                    "stack:\nADIOI_UFS_OPEN(37): File a does not exist\n"}) {
        EXPECT_EQ(verdict_on(error + "norm 1.50000000\n"), "none") << error;
        EXPECT_EQ(verdict_on(steps(5) + error), "unknown") << error;
        EXPECT_NE(verdict_on(error + greetings + "MPI_ABORT was invoked on rank 0\n"), "none");
    }
}

TEST(MpiWarnings, APsmPortThatIsDownIsNoLackOfContexts) {
    const auto error = box(
        "PSM was unable to open an endpoint.\n\n  Error: Could not detect network connectivity");
    EXPECT_EQ(root_of(error + init_failure).id, "device-unavailable");
    EXPECT_EQ(verdict_on("can't open /dev/ipath, network down (err=26)\n" + greetings), "none");
}

TEST(MpiWarnings, HwlocEndsNoJob) {
    const std::string error =
        "hwloc/libxml: Failed to read input file `n.xml': Permission denied\n";
    EXPECT_EQ(verdict_on(error), "none");
    EXPECT_EQ(verdict_on(error + init_failure), "unknown");
}

TEST(MpiWarnings, VerboseOutputHoldsNoLastWords) {
    for (const std::string line : {"[n2:00136] btl: tcp: Match with known IP 10.0.0.1 failed\n",
                                   "slurmstepd-n2: debug2: Sending SIGKILL to pgid 152\n",
                                   "[n1:00092] [a@0,0] Comm failure: daemons terminating\n"}) {
        EXPECT_EQ(verdict_on(line), "none") << line;
    }
}

TEST(MpiWarnings, ATakenPortIsTheCauseOnlyOfRanksThatCannotMeet) {
    const std::string error = "bind() failed: no port available in the range [46000..46001]\n";
    EXPECT_EQ(verdict_on(error + greetings), "none");
    const auto root =
        root_of(error + "At least one pair of MPI processes are unable to reach each other for\n");
    EXPECT_EQ(root.id, "port-in-use");
    EXPECT_THAT(root.summary, ::testing::HasSubstr("46000..46001"));
}

TEST(MpiWarnings, TheFirstStepsShowThatMpiInitReturnedHoweverTheJobEnds) {
    const std::vector<std::pair<std::string, std::string>> ends{
        {"srun: error: n1: task 0: Exited with exit code 2\n", "unknown"},
        {"slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-03-04 DUE TO TIME LIMIT ***\n",
         "time-limit"},
        {"Program received signal SIGFPE\n" + std::string(5000, '\n'), "application-crash"}};
    for (const auto& [end, id] : ends) {
        EXPECT_EQ(root_of(fmt::format("{}{}{}", no_room, steps(4), end)).id, id);
        EXPECT_EQ(root_of(no_room + end).id, "shm-exhausted") << id;
        EXPECT_EQ(root_of(fmt::format("{}{}{}", steps(4), no_room, end)).id, "shm-exhausted") << id;
    }
    const std::string fortran_steps = " NSTEP = 1\n NSTEP = 2\n NSTEP = 3\n NSTEP = 4\n";
    EXPECT_EQ(verdict_on(no_room + fortran_steps + "Program received signal SIGFPE\n"),
              "application-crash");
    EXPECT_EQ(root_of(no_room + steps(4) + "*** An error occurred in MPI_Win_allocate\n").id,
              "shm-exhausted");
}

TEST(MpiWarnings, AResultInTheOtherFileShowsThatMpiInitReturnedBeforeACrash) {
    const std::string crash = "solver: a.c:7: f: Assertion `n > 0' failed.\n";
    EXPECT_EQ(verdict_on_two_files(no_room + crash, steps(2)), "application-crash");
    EXPECT_EQ(verdict_on_two_files(no_room + crash, "reading the mesh\n"), "shm-exhausted");
    EXPECT_EQ(verdict_on_two_files(no_room + "Bus error (core dumped)\n", steps(2)),
              "shm-exhausted");
}

TEST(MpiWarnings, AStatedReasonOutlastsAFewStepsAndAnotherFilesResults) {
    const auto no_ucx = ucx_line("n1:7", "ERROR no usable transports/devices (asked rc)");
    const std::string limit = "*** JOB 7 ON n1 CANCELLED AT 2025-03-04 DUE TO TIME LIMIT ***\n";
    EXPECT_EQ(root_of(no_ucx + steps(4) + limit).id, "transport-unavailable");
    EXPECT_EQ(verdict_on_two_files(no_ucx + "Segmentation fault (core dumped)\n", steps(4)),
              "transport-unavailable on n1");
}

TEST(MpiWarnings, AJobMayGoOnWithoutUcxsSharedMemory) {
    const auto start =
        ucx_line("n1:7",
                 "ERROR shm_open(file_name=/ucx_1 flags=0xc2) failed: Read-only file system") +
        no_worker;
    EXPECT_EQ(verdict_on(start + steps(4)), "none");
    EXPECT_EQ(verdict_on(start + steps(4) + "Segmentation fault (core dumped)\n"),
              "application-crash");
}

TEST(MpiWarnings, ACountOfFailuresInAStepsRecordLeavesItAResult) {
    const auto error =
        ucx_line("n1:7", "ERROR no usable transports/devices (asked rc on network:eth1)");
    EXPECT_EQ(verdict_on(error + "{\"step\":1,\"loss\":23.4036,\"failed_cells\":0}\n"), "none");
    EXPECT_NE(verdict_on(error + "step 1 failed, loss 23.4036\n"), "none");
}

TEST(MpiWarnings, AComplaintAtFinalizeIsACauseOnlyIfTheJobEndedBadly) {
    const std::string ended = "srun: error: n1: task 1: Exited with exit code 1\n";
    for (const auto& [complaint, cause] : std::vector<std::pair<std::string, std::string>>{
             {ucx_line("n1:7", "WARN  disconnect failed: Connection reset by remote peer"),
              "peer-died"},
             {"[n1:00007] common_ucx.c:491  Error: ucp_disconnect_nb(7) failed: Endpoint timeout\n",
              "rdma-peer-unreachable"},
             {"n1:7:9 [0] proxy.cc:70 NCCL WARN [Service thread] shm close failed\n", "unknown"}}) {
        const auto after_work = greetings + complaint;
        EXPECT_EQ(verdict_on(after_work), "none") << complaint;
        EXPECT_EQ(verdict_on_two_files(complaint, greetings), "none") << complaint;
        EXPECT_EQ(root_of(complaint).id, cause);
        EXPECT_EQ(root_of(after_work + ended).id, cause);
    }
}

TEST(MpiWarnings, AnAdapterThatMpiInitLeavesOutIsACauseOnlyIfNoWorkFollows) {
    const std::string crash = "srun: error: n1: task 1: Segmentation fault\n";
    for (const auto& [complaint, cause] : std::vector<std::pair<std::string, std::string>>{
             {"n1.7hfi_wait_for_device: The /dev/hfi1_0 device failed to appear after 15.0 "
              "seconds\n",
              "device-unavailable"},
             {box("Open MPI tried to use a GID index that was too large for an"), "gid-invalid"}}) {
        const auto at_work = complaint + greetings;
        EXPECT_EQ(verdict_on(at_work), "none") << complaint;
        EXPECT_EQ(root_of(at_work + crash).id, "application-crash") << complaint;
        EXPECT_EQ(root_of(complaint).id, cause);
        EXPECT_EQ(root_of(complaint + init_failure).id, cause);
    }
}

TEST(MpiWarnings, ALibrarysNoticeOfAFallBackIsNoFailure) {
    for (const std::string notice :
         {"CUDA: Failed to get number of devices with cudaGetDeviceCount(): unknown error\n",
          "[0] MPI startup(): I_MPI_LIB environment variable is not supported.\n",
          "[n1][[7,1],3][btl_tcp_endpoint.c:70:set] setsockopt(SO_RCVBUF) failed: Invalid "
          "argument\n",
          "[1.5] [n1:7 :0] ucc_sys.c:61   UCC  WARN  failed to detach shm, errno: Invalid "
          "argument\n",
          "srun: error: Ignoring obsolete CacheGroups option.\n"}) {
        EXPECT_EQ(verdict_on(notice), "none") << notice;
    }
}

TEST(MpiWarnings, AGpuHandleThatOpenMpiDoesWithoutIsClearedByAResult) {
    const auto no_handle =
        box("The call to cuIpcGetMemHandle failed. This means the GPU RDMA protocol") +
        repeats_of("help-mpi-common-cuda.txt / cuIpcGetMemHandle failed");
    EXPECT_EQ(verdict_on(no_handle + steps(5)), "none");
    EXPECT_EQ(verdict_on(no_handle + steps(5) + no_handle), "none");
    EXPECT_EQ(root_of(no_handle).id, "gpu-peer-access-failed");
}

}  // namespace
}  // namespace fabscope::diag
