#include "garray/team/internal/ballot_box.h"

#include <mpi.h>

#include <atomic>
#include <cstdint>

#include "absl/status/status.h"
#include "garray/base/internal/memory.h"
#include "garray/team/internal/ballot.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/node_segment.h"
#include "garray/team/internal/topology.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

// A rank has one for even rounds and one for odd, since it is never two rounds ahead of a reader.
struct alignas(kCacheLine) BallotBox::Slot {
  int64_t round;
  Ballot ballot;
};

BallotBox::BallotBox(MPI_Comm comm, const Topology& topology) : comm_(comm) {
  const MpiLock lock;
  MPI_Comm_size(comm, &size_);
  counted_ = size_;
  if (std::ssize(topology.node_ranks) < size_) return;
  const auto bytes = static_cast<int64_t>(2 * sizeof(Slot) * size_);
  absl::Status status = MapOnNode(segment_, comm, topology.node_ranks, bytes, absl::OkStatus());
  if (status.ok() && size_ > 1) status = segment_.Populate(0, bytes);
  // Without shared memory a team still works; it is an array that has to report the cause.
  int mapped = status.ok() ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &mapped, 1, MPI_INT, MPI_MIN, comm);
  mapped != 0 ? segment_.CloseFile() : segment_.Unmap();
}

BallotBox::Slot& BallotBox::SlotOf(int rank) const {
  return reinterpret_cast<Slot*>(segment_.data())[(int64_t{2} * rank) + (round_ % 2)];
}

void BallotBox::Cast(const Ballot::Vote& vote) {
  ballot_ = Ballot(vote);
  if (!in_memory()) {
    request_ = ballot_.Reduce(comm_);
    return;
  }
  ++round_;
  counted_ = 0;
  Slot& slot = SlotOf(vote.rank);
  slot.ballot = ballot_;
  std::atomic_ref(slot.round).store(round_, std::memory_order_release);
}

bool BallotBox::Count() {
  if (!in_memory()) return Test(request_);
  for (; counted_ < size_; ++counted_) {
    Slot& slot = SlotOf(counted_);
    if (std::atomic_ref(slot.round).load(std::memory_order_acquire) != round_) return false;
    ballot_.Merge(slot.ballot);
  }
  return true;
}

}  // namespace garray::internal
