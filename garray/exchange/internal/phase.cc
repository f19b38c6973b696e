#include "garray/exchange/internal/phase.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/memory.h"
#include "garray/exchange/internal/lane.h"
#include "garray/exchange/internal/router.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

// For each peer, a rank holds one buffer that fills and those in flight, and its MPI holds as many
// from that peer. They take half of the budget, which leaves room for a long message each way. Many
// in flight let a rank go on while its peer is held up.
constexpr int64_t kLeastBuffersPerPeer = 8;
constexpr int64_t kMostBuffersPerPeer = 65;

// Buffers of the largest size that earlier exchanges left, since fresh memory costs page faults.
std::vector<Lane::Memory>& KeptBuffers() {
  thread_local std::vector<Lane::Memory> buffers;
  return buffers;
}

}  // namespace

Phase::Phase(TeamState& team, absl::string_view operation, int64_t peers,
             std::optional<int64_t> queue_bytes)
    : team_(team),
      operation_(operation),
      queue_bytes_(queue_bytes),
      ending_(MeetingId(team.nonce(), Purpose::kExchangeEnd, team.agreements()), team.rank()) {
  const int64_t share = team.options().buffer_bytes / 2 / peers;
  buffer_bytes_ = std::clamp<int64_t>(share / kLeastBuffersPerPeer, 1, Router::kLargestBuffer);
  most_in_flight_ =
      (std::clamp(share / buffer_bytes_, kLeastBuffersPerPeer, kMostBuffersPerPeer) - 1) / 2;
  if (buffer_bytes_ == Router::kLargestBuffer) spare_.swap(KeptBuffers());
}

Phase::~Phase() {
  if (buffer_bytes_ != Router::kLargestBuffer) return;
  spare_.resize(std::min<size_t>(spare_.size(), kMostBuffersPerPeer));
  spare_.swap(KeptBuffers());
}

Lane& Phase::AddLane(std::span<const int> ranks, Lane::Deliver deliver) {
  return lanes_.emplace_back(*this, static_cast<int>(lanes_.size()), ranks, std::move(deliver));
}

absl::Status Phase::Run(absl::FunctionRef<absl::Status()> produce) {
  team_.SetExchanging(true);
  const absl::Status produced = Catch(produce);
  error_.Update(produced);
  cyclic() ? EndWhenQuiet() : EndInTurn();
  team_.SetExchanging(false);
  return error_;
}

void Phase::EndInTurn() {
  for (Lane& lane : lanes_) {
    lane.SealAll();
    ServeUntil([&] { return lane.drained(); });
    // A reduction as the barrier, since SimGrid's MPI_Ibarrier waits for the first rank alone.
    int nothing = 0;
    Reduce(&nothing, 1, MPI_INT);
  }
}

void Phase::EndWhenQuiet() {
  // A rank with work takes part seldom, and only so as to hear of a failure.
  constexpr int64_t kIdlePolls = 16;
  constexpr int64_t kMostBuffersBetween = 256;
  seals_when_idle_ = true;
  for (int64_t settled = -1;;) {
    ServeUntil([this, most = delivered_ + kMostBuffersBetween] {
      return idle_polls_ >= kIdlePolls || delivered_ >= most;
    });
    std::array<int64_t, 3> counts = {begun_, delivered_, error_.ok() ? 0 : 1};
    Reduce(counts.data(), counts.size(), MPI_INT64_T);
    const auto [begun, delivered, failed] = counts;
    closed_ |= failed > 0;
    // The buffers that had been delivered by the reduction before are all that were ever begun.
    if (begun == std::exchange(settled, delivered)) break;
  }
  for (const Lane& lane : lanes_) ServeUntil([&] { return lane.drained(); });
}

void Phase::Reduce(void* counts, int count, MPI_Datatype type) {
  MPI_Request request = MPI_REQUEST_NULL;
  {
    const MpiLock lock;
    MPI_Iallreduce(MPI_IN_PLACE, counts, count, type, MPI_SUM, team_.comm(), &request);
  }
  ending_.set_step(ending_.step() + 1);
  ServeUntil([&] { return Test(request); }, /*reducing=*/true);
}

void Phase::Refuse(const absl::Status& error) {
  if (error_.ok()) error_ = Blame(team_, operation_, error);
  closed_ |= cyclic();
}

void Phase::AwaitRoom() {
  Serve();
  ServeUntil([this] {
    return std::none_of(lanes_.begin() + delivering_ + 1, lanes_.end(),
                        [](const Lane& lane) { return lane.backlogged(); });
  });
}

void Phase::Deliver(int level, absl::FunctionRef<void()> body) {
  const int outer = std::exchange(delivering_, level);
  closed_ |= !cyclic();
  const absl::Status status = Catch([&] {
    body();
    return absl::OkStatus();
  });
  delivering_ = outer;
  if (!cyclic()) closed_ = outer != kNoLane;
  ++delivered_;
  if (!status.ok()) Refuse(status);
}

void Phase::CountQueued(int64_t bytes, bool by_handler) {
  queued_bytes_ += bytes;
  if (!by_handler || !queue_bytes_ || queued_bytes_ <= *queue_bytes_) return;
  Refuse(absl::ResourceExhaustedError(absl::StrCat(
      "its handlers sent faster than the messages were handled, and over ",
      FormatBytes(*queue_bytes_), " wait: raise ExchangeOptions::queue_bytes, or send less")));
}

bool Phase::Serve() {
  bool worked = false;
  for (int level = delivering_ + 1; level < std::ssize(lanes_); ++level) {
    worked |= lanes_[level].Serve();
  }
  if (!worked && seals_when_idle_ && delivering_ == kNoLane) {
    for (Lane& lane : lanes_) worked |= lane.SealForIdlePeers();
  }
  idle_polls_ = worked ? 0 : idle_polls_ + 1;
  return worked;
}

void Phase::Report(bool served, std::vector<Need>& needs) {
  for (int level = 0; level < std::ssize(lanes_); ++level) {
    lanes_[level].Report(served && MayServe(level), needs);
  }
}

void Phase::ServeUntil(absl::FunctionRef<bool()> done, bool reducing) {
  const auto explain = [&] {
    WaitAccount account = {.call = std::string(operation_), .object = team_.name()};
    if (reducing) account.needs = {ending_.Awaiting()};
    return account;
  };
  const absl::Status waited =
      WaitFor({.explain = explain, .on_deadlock = OnDeadlock::kOutlast, .team = &team_}, done);
  if (!waited.ok()) Refuse(waited);
}

}  // namespace garray::internal
