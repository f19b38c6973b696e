#ifndef GARRAY_HALO_HALO_H_
#define GARRAY_HALO_HALO_H_

#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/array/array.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/internal/handle.h"
#include "garray/exchange/internal/channel.h"
#include "garray/exchange/internal/mailboxes.h"
#include "garray/layout/internal/patch.h"

namespace garray {

// The same on every rank.
struct HaloOptions {
  // Whether to fill edges and corners as well as faces. A five- or seven-point stencil needs none.
  bool corners = true;
};

// Refreshes the ghost cells of an array that was created with ArrayOptions::ghosts:
//
//   GARRAY_RETURN_IF_ERROR(halo.Start());
//   ComputeInterior(grid.Local());
//   GARRAY_RETURN_IF_ERROR(halo.Wait());
//   ComputeRim(grid.Local());  // Local indices -1 and extent(d) are ghost cells.
//
// A ghost cell gets the value that its element had when the owner called Start, however many blocks
// away that is. Along a periodic dimension indices wrap round. Beyond a fixed edge there is no
// element, and the cell keeps the array's fill value, or what this rank stored. A rank that owns
// nothing has no ghost cells to fill.
//
// All ranks make the same number of updates, from one thread at a time, but each waits only for its
// neighbours. One-sided writes to the array need a Sync before Start. Start and Wait alternate, or
// return FailedPrecondition; so does Wait if a neighbour has destroyed its Halo or returned early.
class Halo {
 public:
  using Options = HaloOptions;
  // Collective. The halo keeps the array's memory alive. Returns InvalidArgument if the array has
  // no ghost cells.
  template <class T, int N>
  static absl::StatusOr<Halo> Create(Array<T, N>& array, const HaloOptions& options = {}) {
    return Plan(internal::ArrayAccess::CoreOf(array), options);
  }
  static absl::StatusOr<Halo> Create(AnyArray& array, const HaloOptions& options = {}) {
    return Plan(internal::AnyArrayAccess::CoreOf(array), options);
  }

  Halo(Halo&&) noexcept = default;
  Halo& operator=(Halo&&) noexcept = default;

  const Team& team() const { return array_->team(); }

  // Sends copies of this rank's cells to its neighbours. It may then change any of them.
  absl::Status Start();

  // Waits for the neighbours' cells, and only then changes the ghost cells.
  absl::Status Wait();

  // Start, then Wait.
  absl::Status Update();

 private:
  // Patches of this rank's block, paired with the messages to and from one neighbour.
  struct Neighbor {
    int rank = 0;
    std::vector<internal::Patch> out;
    std::vector<internal::Patch> in;
  };

  Halo(std::shared_ptr<const internal::ArrayCore> array, std::vector<Neighbor> neighbors,
       internal::Mailboxes mail, internal::Channel channel)
      : array_(std::move(array)),
        neighbors_(std::move(neighbors)),
        mail_(std::move(mail)),
        channel_(std::move(channel)) {}

  static absl::StatusOr<Halo> Plan(std::shared_ptr<const internal::ArrayCore> array,
                                   const HaloOptions& options);

  absl::Status Blame(const absl::Status& status) const;

  internal::Handle<std::shared_ptr<const internal::ArrayCore>> array_;
  std::vector<Neighbor> neighbors_;
  internal::Mailboxes mail_;
  internal::Channel channel_;
};

}  // namespace garray

#endif  // GARRAY_HALO_HALO_H_
