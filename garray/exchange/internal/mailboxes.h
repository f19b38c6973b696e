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

// Carries a Channel's messages within a node through shared memory, so that the channel only has to
// say when they are there. MPI would copy a long message once more, and might need its sender to be
// inside an MPI call.
//
// Each direction has two buffers, for even and odd rounds. That is enough: before a rank writes
// round n + 2 it has waited for its peer to start round n + 1, so the peer has read round n.
class Mailboxes {
 public:
  // Collective, just after an agreement. `peers` are in ascending order, with messages of fixed
  // size. Takes over the messages of the others on this node, and sets those sizes to 0.
  static absl::StatusOr<Mailboxes> Create(const Team& team, std::span<Channel::Peer> peers);

  void NextRound() { parity_ ^= 1; }

  // This round's message, for the peer at `position`. Null if the channel carries it.
  std::byte* outgoing(size_t position) const { return mailboxes_[position].out[parity_]; }
  const std::byte* incoming(size_t position) const { return mailboxes_[position].in[parity_]; }

 private:
  // What this rank shares with one peer.
  struct Mailbox {
    std::shared_ptr<Segment> segment;
    std::array<std::byte*, 2> out = {};
    std::array<std::byte*, 2> in = {};
  };

  Mailboxes() = default;

  std::vector<Mailbox> mailboxes_;
  size_t parity_ = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_EXCHANGE_INTERNAL_MAILBOXES_H_
