#include "garray/exchange/internal/mailboxes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/internal/channel.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/node_segment.h"
#include "garray/team/internal/segment.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/team.h"

namespace garray::internal {

absl::StatusOr<Mailboxes> Mailboxes::Create(const Team& team, std::span<Channel::Peer> peers) {
  TeamState& state = StateOf(team);
  Mailboxes mail;
  absl::Status own;
  std::optional<BlockingLock> lock(std::in_place, state);
  // All ranks take their peers in ascending order, so the pairs cannot wait in a circle.
  for (Channel::Peer& peer : peers) {
    Mailbox& mailbox = mail.mailboxes_.emplace_back();
    if (peer.rank == team.rank() || !std::ranges::binary_search(team.node_ranks(), peer.rank)) {
      continue;
    }
    const int64_t out_bytes = RoundUp(peer.bytes_out, kCacheLine);
    const int64_t in_bytes = RoundUp(peer.bytes_in, kCacheLine);
    peer = {peer.rank, 0, 0};
    const std::array pair = {std::min(team.rank(), peer.rank), std::max(team.rank(), peer.rank)};
    mailbox.segment = std::make_shared<Segment>();
    own = MapOnNode(*mailbox.segment, state.comm(), pair, 2 * (out_bytes + in_bytes), own);
    if (!own.ok()) continue;
    // The two buffers that the lower rank writes come first.
    const int64_t out = team.rank() < peer.rank ? 0 : 2 * in_bytes;
    const int64_t in = team.rank() < peer.rank ? 2 * out_bytes : 0;
    std::byte* const memory = mailbox.segment->data();
    mailbox.out = {memory + out, memory + out + out_bytes};
    mailbox.in = {memory + in, memory + in + in_bytes};
    own = mailbox.segment->Populate(out, out + (2 * out_bytes));
  }
  lock.reset();
  GARRAY_RETURN_IF_ERROR(
      Agree(state, "the creation of mailboxes", {}, Blame(state, "a halo", own)));
  for (const Mailbox& mailbox : mail.mailboxes_) {
    if (mailbox.segment != nullptr) mailbox.segment->CloseFile();
  }
  return mail;
}

}  // namespace garray::internal
