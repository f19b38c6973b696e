// In SMPI's non-blocking reduction every rank sends to every other, as in no real MPI. This takes
// its place, with a number of steps that grows with the logarithm of the ranks.
#include <mpi.h>

#include <array>

#include "benchmarks/simulation/counters.h"

namespace {

// A dissemination barrier among all ranks (Hensgen, Finkel and Manber, 1988), one at a time.
class Barrier {
 public:
  MPI_Request handle() { return reinterpret_cast<MPI_Request>(this); }

  void Start() { distance_ = 1; }

  bool Test() {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (; distance_ < ranks; distance_ *= 2) {
      if (step_[0] == MPI_REQUEST_NULL) {
        PMPI_Irecv(nullptr, 0, MPI_BYTE, (rank + ranks - distance_) % ranks, distance_,
                   MPI_COMM_WORLD, step_.data());
        PMPI_Isend(nullptr, 0, MPI_BYTE, (rank + distance_) % ranks, distance_, MPI_COMM_WORLD,
                   &step_[1]);
      }
      int done = 0;
      PMPI_Test(step_.data(), &done, MPI_STATUS_IGNORE);
      if (done == 0) return false;
      PMPI_Wait(&step_[1], MPI_STATUS_IGNORE);
    }
    return true;
  }

 private:
  int distance_ = 1;
  std::array<MPI_Request, 2> step_ = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};  // A receive, a send.
};

Barrier barrier;

}  // namespace

// garray reduces an int only to end an exchange, serves others meanwhile, and ignores the sum.
// For the rest it only waits, so SMPI's blocking reduction, which follows MPICH's, will do.
int MPI_Iallreduce(const void* values, void* results, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm, MPI_Request* request) {
  ++garray::bench::OwnCounters().collectives;
  *request = type == MPI_INT ? barrier.handle() : MPI_REQUEST_NULL;
  if (type != MPI_INT) return PMPI_Allreduce(values, results, count, type, op, comm);
  barrier.Start();
  return MPI_SUCCESS;
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
  if (*request != barrier.handle()) return PMPI_Test(request, done, status);
  *done = barrier.Test() ? 1 : 0;
  if (*done != 0) *request = MPI_REQUEST_NULL;
  return MPI_SUCCESS;
}
