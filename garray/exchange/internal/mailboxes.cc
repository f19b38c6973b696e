#include "garray/exchange/internal/mailboxes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/exchange.h"
#include "garray/exchange/internal/channel.h"
#include "garray/team/internal/segment.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

// Where a peer's two boxes lie in the sender's segment.
struct BoxPlace {
  std::array<std::byte*, 2> In(const Segment& segment) const {
    return {segment.data() + offset, segment.data() + offset + box_bytes};
  }

  Segment::Address address;
  int64_t segment_bytes;
  int64_t offset;
  int64_t box_bytes;
};

}  // namespace

absl::StatusOr<Mailboxes> Mailboxes::Create(const Team& team, std::span<Channel::Peer> peers) {
  std::map<int, size_t> positions;  // Of the peers that are taken over, by rank.
  int64_t bytes = 0;
  for (size_t i = 0; i < peers.size(); ++i) {
    const int rank = peers[i].rank;
    if (rank == team.rank() || !std::ranges::binary_search(team.node_ranks(), rank)) continue;
    positions[rank] = i;
    bytes += 2 * RoundUp(peers[i].bytes_out, kCacheLine);
  }
  Mailboxes mail;
  mail.boxes_.resize(peers.size());
  const auto new_segment = [&] { return mail.segments_.emplace_back(std::make_shared<Segment>()); };
  GARRAY_RETURN_IF_ERROR(Exchange<BoxPlace>(
      team,
      [&](Outbox<BoxPlace>& outbox) {
        if (positions.empty()) return absl::OkStatus();
        const auto own = new_segment();
        BoxPlace place = {.segment_bytes = bytes};
        GARRAY_RETURN_IF_ERROR(own->MapShared(bytes, place.address));
        GARRAY_RETURN_IF_ERROR(own->Populate(0, bytes));
        for (const auto& [rank, i] : positions) {
          place.box_bytes = RoundUp(peers[i].bytes_out, kCacheLine);
          mail.boxes_[i].out = place.In(*own);
          outbox.Send(rank, place);
          place.offset += 2 * place.box_bytes;
        }
        return absl::OkStatus();
      },
      [&](int source, const BoxPlace& place) {
        const auto theirs = new_segment();
        GARRAY_RETURN_IF_ERROR(theirs->Attach(place.segment_bytes, place.address));
        theirs->CloseFile();
        mail.boxes_[positions.at(source)].in = place.In(*theirs);
        return absl::OkStatus();
      }));
  for (const auto& segment : mail.segments_) segment->CloseFile();
  for (const auto& [rank, i] : positions) peers[i] = {rank, 0, 0};
  return mail;
}

}  // namespace garray::internal
