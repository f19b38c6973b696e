#ifndef GARRAY_EXCHANGE_INTERNAL_CHANNEL_H_
#define GARRAY_EXCHANGE_INTERNAL_CHANNEL_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/handle.h"
#include "garray/team/team.h"

namespace garray::internal {

// Rounds of one message to and from each of a fixed set of peers. A rank waits only for those.
// Start and Wait alternate. If a rank destroys its channel, its peers' Wait fails.
class Channel {
 public:
  static constexpr int64_t kAnySize = -1;

  // If A lists B, then B lists A, once, with the two sizes swapped. A rank may list itself. Either
  // all sizes are kAnySize, and may change from round to round, or none.
  struct Peer {
    int rank;
    int64_t bytes_out;
    int64_t bytes_in;
  };

  // What a round is called in errors and in the log.
  struct Name {
    std::string call;    // As in "a halo update".
    std::string object;  // As in `array "grid"`; if empty, the team is named.
  };

  // Collective.
  static absl::StatusOr<Channel> Create(const Team& team, std::span<const Peer> peers,
                                        const Name& name);

  // The message for the peer at `position`, to be filled anew before each Start.
  std::byte* outgoing(size_t position) const;
  // The same for a message of kAnySize, which is under 2 GiB. Null if memory has run out.
  std::byte* Resize(size_t position, int64_t bytes);
  // The message from that peer, valid from Wait until the next Start.
  const std::byte* incoming(size_t position) const;
  int64_t incoming_bytes(size_t position) const;

  // Return FailedPrecondition if called out of turn, after the team is closed, or in a deadlock.
  absl::Status CheckIdle() const;
  absl::Status Start();
  absl::Status Wait();
  // Gives up: every later call returns `error`, and the peers' Wait fails.
  void Fail(const absl::Status& error);

 private:
  class Links;

  Channel() = default;

  static absl::StatusOr<std::shared_ptr<Links>> Connect(const Team& team,
                                                        std::span<const Peer> peers,
                                                        const Name& name);

  Handle<std::shared_ptr<Links>> links_;
  std::shared_ptr<Links> clocks_;  // In checked mode, carries vector clocks to the same peers.
};

// Collective. The other ranks that this one names, or that name it, ascending.
absl::StatusOr<std::vector<int>> MutualNeighbors(const Team& team, absl::string_view operation,
                                                 std::span<const int> neighbors);

}  // namespace garray::internal

#endif  // GARRAY_EXCHANGE_INTERNAL_CHANNEL_H_
