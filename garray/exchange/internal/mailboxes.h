#ifndef GARRAY_EXCHANGE_INTERNAL_MAILBOXES_H_
#define GARRAY_EXCHANGE_INTERNAL_MAILBOXES_H_

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "garray/exchange/internal/channel.h"
#include "garray/team/team.h"

namespace garray::internal {

class Segment;

// Shared memory for a Channel's messages within a node, so that the channel only says when they are
// there. A long MPI message may need its sender inside MPI, and is copied once more.
//
// Rounds take turns with two boxes. A peer has read round n before it starts n + 1, which this rank
// awaits before it writes n + 2.
class Mailboxes {
 public:
  // Collective. Takes over the messages of the other `peers` on this node, which are of fixed size,
  // and sets those sizes to 0.
  static absl::StatusOr<Mailboxes> Create(const Team& team, std::span<Channel::Peer> peers);

  void NextRound() { turn_ ^= 1; }

  // This round's, for the peer at `position`. Null if the channel carries it.
  std::byte* outgoing(size_t position) const { return boxes_[position].out[turn_]; }
  const std::byte* incoming(size_t position) const { return boxes_[position].in[turn_]; }

 private:
  struct Boxes {
    std::array<std::byte*, 2> out = {};
    std::array<std::byte*, 2> in = {};
  };

  Mailboxes() = default;

  std::vector<std::shared_ptr<Segment>> segments_;
  std::vector<Boxes> boxes_;
  size_t turn_ = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_EXCHANGE_INTERNAL_MAILBOXES_H_
