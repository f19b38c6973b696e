#include "garray/exchange/internal/lane.h"

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "garray/base/internal/memory.h"
#include "garray/exchange/internal/phase.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/tags.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constexpr int64_t kWordAfter = 8;  // See Router::Append.
constexpr int64_t kMostLanes = 4;

}  // namespace

Lane::Lane(Phase& phase, int level, std::span<const int> ranks, Deliver deliver)
    : phase_(phase),
      level_(level),
      deliver_(std::move(deliver)),
      receiving_(MeetingId(phase.team().nonce(), Purpose::kExchange,
                           (phase.team().agreements() * kMostLanes) + level),
                 phase.team().rank()),
      buckets_(ranks.size()),
      peers_(ranks.size()) {
  for (int peer = 0; peer < std::ssize(ranks); ++peer) {
    peers_[peer].rank = ranks[peer];
    if (ranks[peer] == phase.team().rank()) own_ = peer;
  }
}

void Lane::MakeRoom(int peer, int64_t bytes) {
  bool sealed = long_ != kNoPeer && Seal(std::exchange(long_, kNoPeer));
  sealed |= Seal(peer);
  if (sealed && phase_.MayServe(level_)) {
    phase_.AwaitRoom();
    // What was delivered meanwhile may have begun a buffer.
    if (buckets_[peer].end - buckets_[peer].cursor >= bytes) return;
    Seal(peer);
  }
  Peer& to = peers_[peer];
  if (!to.listed) open_.push_back(peer);
  to.listed = true;
  std::vector<Memory>& spare = phase_.spare();
  if (const int64_t usual = phase_.buffer_bytes(); bytes > usual) {
    to.filling = {std::make_unique_for_overwrite<std::byte[]>(bytes + kWordAfter), bytes};
    long_ = peer;
  } else if (spare.empty()) {
    to.filling = {std::make_unique_for_overwrite<std::byte[]>(usual + kWordAfter), usual};
  } else {
    to.filling = {std::move(spare.back()), usual};
    spare.pop_back();
  }
  buckets_[peer] = {to.filling.memory.get(), to.filling.memory.get() + to.filling.capacity};
  phase_.CountBegun();
}

bool Lane::Seal(int peer) {
  Peer& to = peers_[peer];
  if (!to.filling.memory) return false;
  Buffer buffer = std::move(to.filling);
  buffer.size = std::exchange(buckets_[peer], {}).cursor - buffer.memory.get();
  if (peer != own_ && to.queue.empty() && MayStart(peer, buffer)) {
    StartSend(peer, std::move(buffer));
    return true;
  }
  if (peer != own_ && to.queue.empty()) waiting_.push_back(peer);
  ++queued_;
  phase_.CountQueued(to.queue.emplace_back(std::move(buffer)).capacity,
                     /*by_handler=*/!phase_.MayServe(level_));
  return true;
}

// Ranks start at different peers, so that they do not all send to the same one at once.
void Lane::SealAll() {
  const auto count = static_cast<int>(peers_.size());
  const int first = own_ != kNoPeer ? own_ : phase_.team().rank();
  for (int step = 1; step <= count; ++step) Seal((first + step) % count);
}

bool Lane::SealForIdlePeers() {
  bool sealed = false;
  std::erase_if(open_, [&](int peer) {
    if (peers_[peer].in_flight > 0) return false;
    sealed |= Seal(peer);
    peers_[peer].listed = false;
    return true;
  });
  return sealed;
}

bool Lane::IsLong(const Buffer& buffer) const { return buffer.capacity > phase_.buffer_bytes(); }

bool Lane::MayStart(int peer, const Buffer& buffer) const {
  return peers_[peer].in_flight < phase_.most_in_flight() && (!IsLong(buffer) || long_sends_ == 0);
}

void Lane::StartSend(int peer, Buffer buffer) {
  const Buffer& sent = sends_.emplace_back(Send{peer, std::move(buffer)}).buffer;
  const MpiLock lock;
  MPI_Issend(sent.memory.get(), static_cast<int>(sent.size), MPI_BYTE, peers_[peer].rank,
             kFirstLaneTag + level_, phase_.team().comm(),
             &requests_.emplace_back(MPI_REQUEST_NULL));
  ++peers_[peer].in_flight;
  if (IsLong(sent)) ++long_sends_;
}

Lane::Buffer Lane::Dequeue(int peer) {
  Buffer buffer = std::move(peers_[peer].queue.front());
  peers_[peer].queue.pop_front();
  --queued_;
  phase_.CountQueued(-buffer.capacity, /*by_handler=*/false);
  return buffer;
}

void Lane::Recycle(Buffer buffer) {
  if (!IsLong(buffer)) phase_.spare().push_back(std::move(buffer.memory));
}

bool Lane::Serve() {
  int64_t received = 0;
  // Bounded, so that a rank to which all send still gets to send its own.
  while (received < phase_.most_in_flight() * std::ssize(peers_) && ReceiveOne()) ++received;
  bool worked = DeliverOwn() || received > 0;
  worked |= FinishSends();
  return SendQueued() || worked;
}

bool Lane::FinishSends() {
  if (requests_.empty()) return false;
  const MpiLock lock;
  int count = 0;
  completed_.resize(requests_.size());
  MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, completed_.data(),
               MPI_STATUSES_IGNORE);
  for (size_t i = requests_.size(); count > 0 && i-- > 0;) {
    if (requests_[i] != MPI_REQUEST_NULL) continue;
    std::swap(sends_[i], sends_.back());
    requests_[i] = requests_.back();
    Send done = std::move(sends_.back());
    sends_.pop_back();
    requests_.pop_back();
    --peers_[done.peer].in_flight;
    if (IsLong(done.buffer)) --long_sends_;
    Recycle(std::move(done.buffer));
  }
  return count > 0;
}

bool Lane::SendQueued() {
  const int64_t before = queued_;
  std::erase_if(waiting_, [&](int peer) {
    const auto& queue = peers_[peer].queue;
    while (!queue.empty() && MayStart(peer, queue.front())) StartSend(peer, Dequeue(peer));
    return queue.empty();
  });
  return queued_ < before;
}

// One at a time, since a handler may add more, and the other ranks must not wait for those.
bool Lane::DeliverOwn() {
  if (own_ == kNoPeer || peers_[own_].queue.empty()) return false;
  Buffer buffer = Dequeue(own_);
  phase_.Deliver(level_, [&] {
    deliver_(peers_[own_].rank, {buffer.memory.get(), static_cast<size_t>(buffer.size)});
  });
  Recycle(std::move(buffer));
  return true;
}

bool Lane::ReceiveOne() {
  MPI_Comm comm = phase_.team().comm();
  MPI_Status status;
  MPI_Request request = MPI_REQUEST_NULL;
  int bytes = 0;
  {
    const MpiLock lock;
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, kFirstLaneTag + level_, comm, &found, &status);
    if (found == 0) return false;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (!inbox_.memory || bytes > inbox_.capacity) {
      inbox_ = {};
      inbox_ = {Memory(new (std::nothrow) std::byte[bytes + kWordAfter]), bytes};
    }
    if (inbox_.memory) {
      MPI_Irecv(inbox_.memory.get(), bytes, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, comm,
                &request);
    } else {
      Discard(status, comm);
    }
  }
  Await(request);
  phase_.Deliver(level_, [&] {
    if (inbox_.memory) {
      deliver_(status.MPI_SOURCE, {inbox_.memory.get(), static_cast<size_t>(bytes)});
    } else {
      phase_.Refuse(
          absl::ResourceExhaustedError("out of memory for a message of " + FormatBytes(bytes)));
    }
  });
  return true;
}

void Lane::Report(bool served, std::vector<Need>& needs) {
  receiving_.set_step(served ? 1 : 0);
  if (!served) FinishSends();
  for (const Peer& peer : peers_) {
    if (peer.in_flight > 0) needs.push_back({receiving_.id(), 1, peer.rank});
  }
}

}  // namespace garray::internal
