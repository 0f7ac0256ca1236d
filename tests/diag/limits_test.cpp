// A resource limit that shows as something else's failure.

#include <gmock/gmock.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

TEST(Limits, ALibraryThatALimitKeepsFromLoadingIsNotMissing) {
    const std::string loader = "./a.out: error while loading shared libraries: libmpi.so.12: ";
    EXPECT_EQ(verdict_on(loader + "failed to map segment from shared object\n"),
              "allocation-failed");
    EXPECT_EQ(verdict_on(loader + "cannot open shared object file: Error 24\n"), "fd-limit");
    EXPECT_EQ(verdict_on(loader + "cannot open shared object file: No such file or directory\n"),
              "library-missing");
    // A mount's noexec, which no rule names.
    EXPECT_EQ(
        verdict_on(loader + "failed to map segment from shared object: Operation not permitted\n"),
        "unknown");
}

TEST(Limits, ASegmentThatDoesNotFitIsNotInAnotherContainer) {
    const auto no_room = ucx_line("n1:7", "ERROR shmat(shmid=7) failed: Cannot allocate memory");
    const auto no_fifo = ucx_line("n1:7", "ERROR mm ep failed to connect to remote FIFO id 0x7");
    EXPECT_EQ(root_of(no_room + no_fifo).id, "allocation-failed");
    EXPECT_EQ(root_of(no_fifo).id, "shm-namespace-isolated");
}

TEST(Limits, AnAllocationThatFailsIsTheCauseUnlessAnotherIsTried) {
    const std::string abort = "application called MPI_Abort(MPI_COMM_WORLD, 12) - process 1\n";
    EXPECT_EQ(
        verdict_on("cannot allocate 4096 bytes for the grid: Cannot allocate memory\n" + abort),
        "allocation-failed");
    EXPECT_EQ(
        verdict_on("Could not allocate huge pages, using normal ones: Cannot allocate memory\n" +
                   steps(5)),
        "none");
}

TEST(Limits, IntelMpiMayGoOnWithoutDapl) {
    const std::string refused = "[0] DAPL startup: RLIMIT_MEMLOCK too small\n";
    EXPECT_EQ(verdict_on(refused), "memlock-limit");
    EXPECT_EQ(verdict_on(refused + greetings), "none");
}

TEST(Limits, ALauncherWithNoThreadOrPortSaysThatItHasNoNetwork) {
    const std::string no_network =
        "No network interfaces were found for out-of-band communications.\n";
    const std::string no_port =
        "[276] base/ptl_base_listener.c:521 bind() failed for socket 14: Address already in use\n";
    EXPECT_EQ(root_of("[n1:04021] [[7,0],0] Unable to start listen thread\n" + no_network).id,
              "process-limit");
    EXPECT_EQ(root_of(no_network + no_port).id, "port-in-use");
    EXPECT_EQ(root_of(no_network).id, "device-unavailable");
}

TEST(Limits, MpichCallsAFullDevShmOutOfMemory) {
    EXPECT_EQ(verdict_on("MPIDI_POSIX_comm_bootstrap(288).......: Out of memory\n"),
              "shm-exhausted");
    EXPECT_EQ(verdict_on("MPIR_Allreduce(288).......: Out of memory\n"), "allocation-failed");
}

TEST(Limits, AProgramThatAbortsAfterPerrorsWordsWasRefusedMemory) {
    const std::string refused = "work array (6144 MB): Cannot allocate memory\n";
    const std::string abort = "MPI_ABORT was invoked on rank 2 in communicator MPI_COMM_WORLD\n";
    EXPECT_EQ(verdict_on(refused + abort), "allocation-failed");
    EXPECT_EQ(verdict_on(refused + steps(3)), "none");
    EXPECT_EQ(verdict_on("fork: Cannot allocate memory\n" + abort), "application-abort");
}

TEST(Limits, PmixThatCannotMapItsStoreIsOfNoOtherVersion) {
    const std::string unpack = "[n1:04021] PMIX ERROR: PMIX_ERR_UNPACK_FAILURE in file ";
    EXPECT_EQ(root_of("[n1:04021] PMIX ERROR: PMIX_ERR_NOMEM in file gds_shmem2.c at line 2120\n" +
                      unpack + "gds_shmem2.c at line 2122\n")
                  .id,
              "unknown");
    EXPECT_EQ(root_of(unpack + "client/pmix_client.c at line 9\n").id, "version-mismatch");
}

TEST(Limits, JuliasGpuMemoryErrorIsMoreThanACrash) {
    EXPECT_EQ(verdict_on("ERROR: LoadError: Out of GPU memory trying to allocate 4.094 GiB\n"),
              "device-out-of-memory");
}

}  // namespace
}  // namespace fabscope::diag
