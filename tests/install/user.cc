// The module that uses what the other has made.
#include <chrono>
#include <cstdint>
#include <future>

#include "garray/team/mpi_lock.h"
#include "modules.h"

namespace {

// Whether the lock that this module holds keeps the maker's code out of MPI.
bool SharesMpiLock(const Made& made) {
  std::future<void> taken;  // Its destructor waits, so it outlives the lock.
  const garray::MpiLock lock;
  taken = std::async(std::launch::async, made.take_mpi_lock);
  return taken.wait_for(std::chrono::seconds(1)) == std::future_status::timeout;
}

absl::Status Write(Made& made) {
  if (!SharesMpiLock(made)) return absl::InternalError("each module has a garray of its own");
  const garray::Team& team = made.counts.team();
  const int64_t rank = team.rank();
  made.counts.FetchAdd(0, 1);
  GARRAY_RETURN_IF_ERROR(made.squares.Insert(rank, rank * rank).status());
  return team.Sync();
}

}  // namespace

void Use(Made& made) { made.outcome = Write(made); }
