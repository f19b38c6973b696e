#ifndef GARRAY_TEAM_INTERNAL_BALLOT_BOX_H_
#define GARRAY_TEAM_INTERNAL_BALLOT_BOX_H_

#include <mpi.h>

#include <cstdint>
#include <optional>

#include "garray/team/internal/ballot.h"
#include "garray/team/internal/segment.h"
#include "garray/team/internal/topology.h"

namespace garray::internal {

// Carries a team's ballots, one round after another: through shared memory if the team is one node,
// which is several times faster, and else through MPI.
class BallotBox {
 public:
  // Collective.
  BallotBox(MPI_Comm comm, const Topology& topology);

  // Does not wait. A rank casts again only once it has seen the count.
  void Cast(const Ballot::Vote& vote);

  // Whether every rank has cast. If so, outcome() holds the result.
  bool Count();
  // A rank whose ballot Count has not found, where that is known.
  std::optional<int> awaited() const {
    return in_memory() ? std::optional(counted_) : std::nullopt;
  }
  const Ballot& outcome() const { return ballot_; }

  // Whether Count leaves it to the caller to let MPI make progress.
  bool in_memory() const { return segment_.data() != nullptr; }

  void Free() { segment_.Unmap(); }

 private:
  struct Slot;

  Slot& SlotOf(int rank) const;

  MPI_Comm comm_;
  int size_ = 0;
  Ballot ballot_;
  MPI_Request request_ = MPI_REQUEST_NULL;

  Segment segment_;
  int64_t round_ = 0;
  int counted_ = 0;  // The ranks whose ballots of this round are in `ballot_`.
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_BALLOT_BOX_H_
