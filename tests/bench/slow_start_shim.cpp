// Preloaded into fabscope-bench, this makes the ranks' first exchanges slow, as they are while two
// share a processor, and says whether a benchmark began during them.

#include <dlfcn.h>
#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

namespace {

int slow_exchanges_left = 20;

}  // namespace

int PMPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm) {
    static const auto real =
        reinterpret_cast<decltype(&PMPI_Allreduce)>(dlsym(RTLD_NEXT, "PMPI_Allreduce"));
    if (slow_exchanges_left > 0) {
        --slow_exchanges_left;
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
    }
    return real(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    static bool is_first = true;
    if (std::exchange(is_first, false)) {
        std::fprintf(stderr, "the first send came %s the slow start\n",
                     slow_exchanges_left > 0 ? "during" : "after");
    }
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}
