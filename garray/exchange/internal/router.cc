#include "garray/exchange/internal/router.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/exchange/internal/lane.h"
#include "garray/exchange/internal/phase.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {
namespace {

// The phase is gone by now, since the next exchange's messages may arrive during the agreement. A
// handler can fail until the phase ends, so the errors travel after it.
absl::Status EndExchange(TeamState& team, const absl::Status& own) {
  return SyncAndAgree(team, "the end of an exchange", {}, own);
}

}  // namespace

absl::Status Router::Run(TeamState& team, absl::string_view operation, const Options& options,
                         Produce produce, Deliver deliver) {
  const auto run = [&] {
    Phase phase(team, operation, team.topology().most_peers, options.queue_bytes);
    Router router(phase, options.anonymous, deliver);
    return phase.Run([&] { return produce(router); });
  };
  return EndExchange(team, run());
}

absl::Status Router::Ask(TeamState& team, absl::string_view operation, Produce ask, Answer answer,
                         Deliver store) {
  const auto run = [&] {
    Phase phase(team, operation, int64_t{2} * team.topology().most_peers, std::nullopt);
    Router* back = nullptr;
    const auto reply = [&](int source, std::span<const std::byte> bytes) {
      answer(source, bytes, *back);
    };
    Router questions(phase, /*anonymous=*/false, reply);
    Router replies(phase, /*anonymous=*/true, store);
    back = &replies;
    return phase.Run([&] { return ask(questions); });
  };
  return EndExchange(team, run());
}

bool Router::Routes(const TeamState& team) { return team.topology().routes(); }

int64_t Router::LongestMessage(int64_t budget) { return std::min(budget / 4, int64_t{1} << 30); }

absl::Status Router::CheckFits(int64_t bytes, int64_t budget) {
  if (bytes <= LongestMessage(budget)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a message of ", bytes, " bytes is over the limit of ", LongestMessage(budget),
                   ", which TeamOptions::buffer_bytes sets"));
}

Router::Router(Phase& phase, bool anonymous, Deliver deliver)
    : ranks_(phase.team().size()),
      closed_(phase.closed()),
      longest_(LongestMessage(phase.team().options().buffer_bytes)),
      phase_(phase),
      anonymous_(anonymous) {
  const Topology& topology = phase.team().topology();
  if (!topology.routes()) {
    std::vector<int> all(ranks_);
    std::iota(all.begin(), all.end(), 0);
    near_ = &phase.AddLane(all, deliver);
    direct_ = near_->buckets();
    return;
  }
  far_ = &phase.AddLane(topology.gateways, [this](int source, std::span<const std::byte> bytes) {
    OpenEnvelopes(bytes, [&](int rank, std::span<const std::byte> message) {
      CopyBytes(message, Append(HopTo(rank, source), std::ssize(message)));
    });
  });
  near_ = &phase.AddLane(topology.node_ranks,
                         [anonymous, deliver](int gateway, std::span<const std::byte> bytes) {
                           anonymous ? deliver(gateway, bytes) : OpenEnvelopes(bytes, deliver);
                         });
}

void Router::OpenEnvelopes(std::span<const std::byte> bytes, Deliver deliver) {
  while (!bytes.empty()) {
    const auto envelope = LoadBytes<Envelope>(bytes.data());
    deliver(envelope.rank, bytes.subspan(sizeof(envelope), envelope.bytes));
    bytes = bytes.subspan(sizeof(envelope) + envelope.bytes);
  }
}

Router::Hop Router::HopTo(int rank, int source) const {
  if (far_ == nullptr) return {near_, rank, std::nullopt};
  const Topology& topology = phase_.team().topology();
  const std::vector<int>& node = topology.node_ranks;
  if (topology.node_of[rank] != topology.node_of[node[0]]) {
    return {far_, topology.node_of[rank], rank};
  }
  return {near_, static_cast<int>(std::ranges::lower_bound(node, rank) - node.begin()),
          anonymous_ ? std::nullopt : std::optional(source)};
}

std::byte* Router::Append(const Hop& hop, int64_t bytes) {
  if (!hop.envelope) return hop.lane->Append(hop.peer, bytes);
  const Envelope envelope = {*hop.envelope, static_cast<int32_t>(bytes)};
  std::byte* const room = hop.lane->Append(hop.peer, int64_t{sizeof(envelope)} + bytes);
  std::memcpy(room, &envelope, sizeof(envelope));
  return room + sizeof(envelope);
}

std::byte* Router::AppendSlowly(int rank, int64_t bytes) {
  return Append(HopTo(rank, phase_.team().rank()), bytes);
}

void Router::AppendMany(int rank, int64_t count, int64_t size,
                        absl::FunctionRef<void(std::byte* out, int64_t first, int64_t n)> write) {
  constexpr int64_t kEnvelopeBytes = sizeof(Envelope);
  const Hop hop = HopTo(rank, phase_.team().rank());
  const int64_t most = std::max<int64_t>((phase_.buffer_bytes() - kEnvelopeBytes) / size, 1);
  for (int64_t first = 0; first < count; first += most) {
    const int64_t n = std::min(most, count - first);
    std::byte* const room = Append(hop, n * size);
    try {
      write(room, first, n);
    } catch (...) {
      // What was not written must not be sent.
      hop.lane->buckets()[hop.peer].cursor = room - (hop.envelope ? kEnvelopeBytes : 0);
      throw;
    }
  }
}

void Router::Refuse(const absl::Status& error) { phase_.Refuse(error); }

void Router::RefuseSend(int rank, int64_t bytes) {
  if (closed_ && phase_.cyclic()) return;  // It has failed, and is running dry.
  if (closed_) {
    Refuse(absl::FailedPreconditionError(
        "a handler sent a message: give it the outbox as a third parameter"));
  } else if (rank < 0 || rank >= ranks_) {
    Refuse(absl::OutOfRangeError(
        absl::StrCat("a message is for rank ", rank, ", outside a team of ", ranks_)));
  } else {
    Refuse(CheckFits(bytes, phase_.team().options().buffer_bytes));
  }
}

}  // namespace garray::internal
