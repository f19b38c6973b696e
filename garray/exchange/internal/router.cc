#include "garray/exchange/internal/router.h"

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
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
#include "garray/team/internal/collective.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constexpr int kBufferTag = 1;
constexpr int kAloneTag = 2;

// Just under what Open MPI sends over TCP without a handshake.
constexpr int64_t kLargestBuffer = 60 << 10;
// For each peer, a rank holds one buffer that fills and those in flight, and its MPI holds as many
// from that peer. They take half of the budget, which leaves room for a message sent alone. Many in
// flight let a rank go on while its peer is held up.
constexpr int64_t kLeastBuffersPerPeer = 8;
constexpr int64_t kMostBuffersPerPeer = 65;

using Bytes = std::unique_ptr<std::byte[]>;

// Buffers of the largest size that earlier phases left, since fresh memory costs page faults.
std::vector<Bytes>& KeptBuffers() {
  thread_local std::vector<Bytes> buffers;
  return buffers;
}

}  // namespace

struct Router::Post {
  struct Flight {
    int rank;
    Bytes buffer;  // Null for a message sent in place.
  };

  void Launch(int rank, std::span<const std::byte> bytes, int tag, Bytes buffer) {
    const MpiLock lock;
    MPI_Issend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, tag, team.comm(),
               &requests.emplace_back(MPI_REQUEST_NULL));
    flights.push_back({rank, std::move(buffer)});
    ++in_flight[rank];
  }

  // Returns whether any flight has been received.
  bool Land() {
    shipped = 0;
    if (requests.empty()) return false;
    const MpiLock lock;
    int count = 0;
    landed.resize(requests.size());
    MPI_Testsome(static_cast<int>(requests.size()), requests.data(), &count, landed.data(),
                 MPI_STATUSES_IGNORE);
    for (size_t i = requests.size(); count > 0 && i-- > 0;) {
      if (requests[i] != MPI_REQUEST_NULL) continue;
      --in_flight[flights[i].rank];
      if (flights[i].buffer) spare.push_back(std::move(flights[i].buffer));
      std::swap(flights[i], flights.back());
      requests[i] = requests.back();
      flights.pop_back();
      requests.pop_back();
    }
    return count > 0;
  }

  TeamState& team;
  absl::string_view operation;
  Deliver deliver;
  int64_t budget;
  Meeting receiving;  // Its step is 1 while this rank's wait delivers.
  Meeting ending;     // Its step is 1 once this rank has entered the barrier.
  absl::Status error;
  int64_t most_in_flight = 0;  // To one rank.
  int64_t shipped = 0;         // Since the last landing.

  std::vector<Bytes> filling;  // By rank.
  std::vector<int> in_flight;  // By rank.
  std::vector<Flight> flights;
  std::vector<MPI_Request> requests;  // Of `flights`.
  std::vector<int> landed;
  std::vector<Bytes> spare;
  Bytes inbox;
  int inbox_bytes = 0;
};

int64_t Router::LongestMessage(int64_t budget) { return std::min(budget / 4, int64_t{1} << 30); }

absl::Status Router::CheckFits(int64_t bytes, int64_t budget) {
  if (bytes <= LongestMessage(budget)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a message of ", bytes, " bytes is over the limit of ", LongestMessage(budget),
                   ", which TeamOptions::buffer_bytes sets"));
}

Router::Router(TeamState& team, absl::string_view operation, int64_t budget, Deliver deliver)
    : lanes_(team.size()),
      buffer_bytes_(std::min(budget / 2 / team.size() / kLeastBuffersPerPeer, kLargestBuffer)),
      post_(new Post{
          team,
          operation,
          deliver,
          budget,
          {MeetingId(team.nonce(), Purpose::kExchange, team.agreements()), team.rank()},
          {MeetingId(team.nonce(), Purpose::kExchangeEnd, team.agreements()), team.rank()}}) {
  post_->filling.resize(team.size());
  post_->in_flight.resize(team.size());
  post_->most_in_flight =
      (std::min(budget / 2 / team.size() / buffer_bytes_, kMostBuffersPerPeer) - 1) / 2;
  if (buffer_bytes_ == kLargestBuffer) post_->spare.swap(KeptBuffers());
}

Router::~Router() {
  if (buffer_bytes_ != kLargestBuffer) return;
  post_->spare.resize(std::min<size_t>(post_->spare.size(), kMostBuffersPerPeer));
  post_->spare.swap(KeptBuffers());
}

absl::Status Router::Run(TeamState& team, absl::string_view operation, int64_t budget,
                         Produce produce, Deliver deliver) {
  // The router is gone before the agreement, during which the next phase's messages may arrive.
  const absl::Status own = Router(team, operation, budget, deliver).RunPhase(produce);
  // A handler can fail until the barrier completes, so the errors travel after it.
  return SyncAndAgree(team, "the end of an exchange", {}, own);
}

absl::Status Router::RunPhase(Produce produce) {
  Post& post = *post_;
  TeamState& team = post.team;
  team.SetExchanging(true);
  const absl::Status produced = Catch([&] { return produce(*this); });
  post.error.Update(produced);
  // This rank's own comes last, while the others travel.
  for (int step = 1; step <= team.size(); ++step) Ship((team.rank() + step) % team.size());
  PollUntil([&] { return post.requests.empty(); });

  // A reduction as the barrier, since SimGrid's MPI_Ibarrier waits for the first rank alone.
  MPI_Request ending = MPI_REQUEST_NULL;
  int arrived = 1;
  {
    const MpiLock lock;
    MPI_Iallreduce(MPI_IN_PLACE, &arrived, 1, MPI_INT, MPI_SUM, team.comm(), &ending);
  }
  post.ending.set_step(1);
  PollUntil([&] { return Test(ending); });
  team.SetExchanging(false);
  return post.error;
}

void Router::Refuse(const absl::Status& error) {
  if (post_->error.ok()) post_->error = Blame(post_->team, post_->operation, error);
}

void Router::RefuseSend(int rank) {
  Refuse(delivering_
             ? absl::FailedPreconditionError("a handler sent a message: reply in a second exchange")
             : absl::OutOfRangeError(
                   absl::StrCat("a message is for rank ", rank, ", outside a team of ", ranks())));
}

std::byte* Router::AppendToNew(int rank, int64_t bytes) {
  Post& post = *post_;
  Ship(rank);
  if (post.spare.empty())
    post.spare.push_back(std::make_unique_for_overwrite<std::byte[]>(buffer_bytes_));
  std::byte* room = post.spare.back().get();
  post.filling[rank] = std::move(post.spare.back());
  post.spare.pop_back();
  lanes_[rank] = {room + bytes, room + buffer_bytes_};
  return room;
}

void Router::SendRecords(int rank, int64_t count, int64_t size,
                         absl::FunctionRef<void(std::byte* out, int64_t first, int64_t n)> write) {
  std::vector<std::byte> long_record(count > 0 && size > buffer_bytes_ ? size : 0);
  const int64_t most = std::max<int64_t>(buffer_bytes_ / size, 1);
  for (int64_t first = 0; first < count; first += most) {
    const int64_t n = std::min(most, count - first);
    write(long_record.empty() ? Append(rank, n * size) : long_record.data(), first, n);
    if (!long_record.empty()) SendAlone(rank, long_record);
  }
}

void Router::SendAlone(int rank, std::span<const std::byte> message) {
  Post& post = *post_;
  if (const absl::Status fits = CheckFits(std::ssize(message), post.budget); !fits.ok()) {
    return Refuse(fits);
  }

  Ship(rank);
  if (rank == post.team.rank()) {
    Hand(rank, message, /*alone=*/true);
  } else {
    post.Launch(rank, message, kAloneTag, nullptr);
    PollUntil([&] { return post.in_flight[rank] == 0; });
  }
}

void Router::Ship(int rank) {
  Post& post = *post_;
  Bytes buffer = std::move(post.filling[rank]);
  if (!buffer) return;
  const std::span<const std::byte> bytes(buffer.get(), std::exchange(lanes_[rank], {}).cursor);
  if (rank == post.team.rank()) {
    Hand(rank, bytes, /*alone=*/false);
    post.spare.push_back(std::move(buffer));
  } else {
    if (post.in_flight[rank] >= post.most_in_flight) {
      PollUntil([&] { return post.in_flight[rank] < post.most_in_flight; });
    }
    post.Launch(rank, bytes, kBufferTag, std::move(buffer));
  }
  ReceiveSome();
  // Landing looks at every flight, so it waits for a share of them to be new.
  if (16 * ++post.shipped >= std::ssize(post.requests)) post.Land();
}

void Router::Hand(int source, std::span<const std::byte> bytes, bool alone) {
  delivering_ = true;
  const absl::Status handled = Catch([&] {
    post_->deliver(source, bytes, alone);
    return absl::OkStatus();
  });
  delivering_ = false;
  if (!handled.ok()) Refuse(handled);
}

bool Router::ReceiveOne() {
  Post& post = *post_;
  MPI_Status status;
  MPI_Request request = MPI_REQUEST_NULL;
  int bytes = 0;
  {
    const MpiLock lock;
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, post.team.comm(), &found, &status);
    if (found == 0) return false;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (bytes > post.inbox_bytes) {
      post.inbox = nullptr;
      post.inbox.reset(new (std::nothrow) std::byte[bytes]);
      post.inbox_bytes = post.inbox ? bytes : 0;
      if (!post.inbox) {
        Refuse(
            absl::ResourceExhaustedError("out of memory for a message of " + FormatBytes(bytes)));
        Discard(status, post.team.comm());
        return true;
      }
    }
    MPI_Irecv(post.inbox.get(), bytes, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG,
              post.team.comm(), &request);
  }
  Await(request);
  Hand(status.MPI_SOURCE, {post.inbox.get(), static_cast<size_t>(bytes)},
       status.MPI_TAG == kAloneTag);
  return true;
}

bool Router::ReceiveSome() {
  int received = 0;
  // Bounded, so that a rank to which all send still gets to send its own.
  while (received < post_->most_in_flight * ranks() && ReceiveOne()) ++received;
  return received > 0;
}

bool Router::Serve() {
  if (delivering_) return false;
  const bool received = ReceiveSome();
  return post_->Land() || received;
}

void Router::Report(bool served, std::vector<Need>& needs) {
  Post& post = *post_;
  post.receiving.set_step(served && !delivering_ ? 1 : 0);
  post.Land();
  for (int rank = 0; rank < ranks(); ++rank) {
    if (post.in_flight[rank] > 0) needs.push_back({post.receiving.id(), 1, rank});
  }
}

void Router::PollUntil(absl::FunctionRef<bool()> done) {
  Post& post = *post_;
  const auto explain = [&] {
    WaitAccount account = {.call = std::string(post.operation), .object = post.team.name()};
    if (post.ending.step() > 0) account.needs = {post.ending.Awaiting()};
    return account;
  };
  const absl::Status waited =
      WaitFor({.explain = explain, .on_deadlock = OnDeadlock::kOutlast, .team = &post.team}, done);
  if (!waited.ok()) Refuse(waited);
}

}  // namespace garray::internal
