#include "garray/serve/internal/endpoint.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/log.h"
#include "garray/serve/internal/frame.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {

// Each frame in flight between two ranks may take memory five times on either: as a request going
// out, with the positions of its results, as one coming in, and as a reply each way. Three more for
// each rank are being filled. Half of the budget is left for long frames.
Endpoint::Sizes Endpoint::SizesFor(const TeamState& root) {
  // Open MPI sends up to 64 KiB over TCP without first asking the receiver.
  constexpr int64_t kLargestFrame = 63 << 10;
  constexpr int64_t kSmallestFrame = 1 << 10;
  const int64_t budget = root.options().buffer_bytes / 2;
  const int64_t share = budget / root.size();
  const int64_t bytes = std::clamp(share / 16 / 8 * 8, kSmallestFrame, kLargestFrame);
  return {.frame_bytes = bytes,
          .most_in_flight = std::clamp<int64_t>(((share / bytes) - 3) / 5, 1, 64),
          .kept_frames = std::min<int64_t>(budget / bytes / 2, 128)};
}

Endpoint& Endpoint::Of(TeamState& team) {
  TeamState& root = team.root();
  if (root.responder() == nullptr) {
    std::unique_ptr<Endpoint> endpoint(new Endpoint(root, SizesFor(root)));
    StartServing(*endpoint);
    root.responder() = std::move(endpoint);
  }
  return static_cast<Endpoint&>(*root.responder());
}

Endpoint::Endpoint(const TeamState& root, Sizes sizes)
    : frames_(sizes.frame_bytes, sizes.kept_frames),
      wire_(root.comm(), frames_),
      server_(wire_, root.size(), root.options().buffer_bytes / 4),
      client_(wire_, root.size(), sizes.most_in_flight) {}

Endpoint::~Endpoint() { StopServing(*this); }

// Parked requests go before new ones, and after the waiting thread's own next try.
bool Endpoint::Serve() {
  bool found = false;
  const absl::Status status = Catch([&] {
    server_.RetryParked();
    found = wire_.Poll([this](int source, const Frame& frame) {
      if (frame.header().kind == FrameHeader::Kind::kReplies) {
        client_.Receive(source, frame);
      } else {
        server_.Handle(source, frame);
      }
    });
    client_.TestTransfers();
    return absl::OkStatus();
  });
  if (!status.ok()) Fatal(absl::StrCat("cannot answer other ranks: ", status.message()));
  return found;
}

}  // namespace garray::internal
