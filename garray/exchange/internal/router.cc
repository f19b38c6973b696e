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

// For each peer, a rank holds one buffer that fills and those in flight, and its MPI holds as many
// from that peer. They take half of the budget, which leaves room for a message sent alone. Many in
// flight let a rank go on while its peer is held up.
constexpr int64_t kLeastBuffersPerPeer = 8;
constexpr int64_t kMostBuffersPerPeer = 65;

constexpr int64_t kWordAfter = 8;  // See Append.

using Bytes = std::unique_ptr<std::byte[]>;

// Buffers of the largest size that earlier exchanges left, since fresh memory costs page faults.
std::vector<Bytes>& KeptBuffers() {
  thread_local std::vector<Bytes> buffers;
  return buffers;
}

}  // namespace

struct Router::State {
  struct Send {
    int rank;
    Bytes buffer;  // Null for a message sent in place.
  };

  void StartSend(int rank, std::span<const std::byte> bytes, int tag, Bytes buffer) {
    const MpiLock lock;
    MPI_Issend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, tag, team.comm(),
               &requests.emplace_back(MPI_REQUEST_NULL));
    sends.push_back({rank, std::move(buffer)});
    ++in_flight[rank];
  }

  // Takes back the buffers of the sends that have been received. Returns whether there were any.
  bool TestSends() {
    sent_since_test = 0;
    if (requests.empty()) return false;
    const MpiLock lock;
    int count = 0;
    completed.resize(requests.size());
    MPI_Testsome(static_cast<int>(requests.size()), requests.data(), &count, completed.data(),
                 MPI_STATUSES_IGNORE);
    for (size_t i = requests.size(); count > 0 && i-- > 0;) {
      if (requests[i] != MPI_REQUEST_NULL) continue;
      --in_flight[sends[i].rank];
      if (sends[i].buffer) spare.push_back(std::move(sends[i].buffer));
      std::swap(sends[i], sends.back());
      requests[i] = requests.back();
      sends.pop_back();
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
  int64_t sent_since_test = 0;

  std::vector<Bytes> filling;  // By rank.
  std::vector<int> in_flight;  // By rank.
  std::vector<Send> sends;
  std::vector<MPI_Request> requests;  // Of `sends`.
  std::vector<int> completed;
  std::vector<Bytes> spare;
  Bytes inbox;
  int inbox_bytes = 0;

  // An appended message that is longer than a buffer. It is sent before any new buffer is begun.
  Bytes long_message;
  size_t long_bytes = 0;
  int long_rank = 0;
};

int64_t Router::LongestMessage(int64_t budget) { return std::min(budget / 4, int64_t{1} << 30); }

absl::Status Router::CheckFits(int64_t bytes, int64_t budget) {
  if (bytes <= LongestMessage(budget)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a message of ", bytes, " bytes is over the limit of ", LongestMessage(budget),
                   ", which TeamOptions::buffer_bytes sets"));
}

Router::Router(TeamState& team, absl::string_view operation, int64_t budget, Deliver deliver)
    : buckets_(team.size()),
      buffer_bytes_(std::min(budget / 2 / team.size() / kLeastBuffersPerPeer, kLargestBuffer)),
      state_(new State{
          team,
          operation,
          deliver,
          budget,
          {MeetingId(team.nonce(), Purpose::kExchange, team.agreements()), team.rank()},
          {MeetingId(team.nonce(), Purpose::kExchangeEnd, team.agreements()), team.rank()}}) {
  state_->filling.resize(team.size());
  state_->in_flight.resize(team.size());
  state_->most_in_flight =
      (std::min(budget / 2 / team.size() / buffer_bytes_, kMostBuffersPerPeer) - 1) / 2;
  if (buffer_bytes_ == kLargestBuffer) state_->spare.swap(KeptBuffers());
}

Router::~Router() {
  if (buffer_bytes_ != kLargestBuffer) return;
  state_->spare.resize(std::min<size_t>(state_->spare.size(), kMostBuffersPerPeer));
  state_->spare.swap(KeptBuffers());
}

absl::Status Router::Run(TeamState& team, absl::string_view operation, int64_t budget,
                         Produce produce, Deliver deliver) {
  // The router is gone before the agreement, during which the next exchange's messages may arrive.
  const absl::Status own = Router(team, operation, budget, deliver).RunStates(produce);
  // A handler can fail until the barrier completes, so the errors travel after it.
  return SyncAndAgree(team, "the end of an exchange", {}, own);
}

absl::Status Router::RunStates(Produce produce) {
  State& state = *state_;
  TeamState& team = state.team;
  team.SetExchanging(true);
  const absl::Status produced = Catch([&] { return produce(*this); });
  state.error.Update(produced);
  SendLongMessage();
  // This rank's own comes last, while the others travel.
  for (int step = 1; step <= team.size(); ++step) SendBucket((team.rank() + step) % team.size());
  PollUntil([&] { return state.requests.empty(); });

  // A reduction as the barrier, since SimGrid's MPI_Ibarrier waits for the first rank alone.
  MPI_Request ending = MPI_REQUEST_NULL;
  int arrived = 1;
  {
    const MpiLock lock;
    MPI_Iallreduce(MPI_IN_PLACE, &arrived, 1, MPI_INT, MPI_SUM, team.comm(), &ending);
  }
  state.ending.set_step(1);
  PollUntil([&] { return Test(ending); });
  team.SetExchanging(false);
  return state.error;
}

void Router::Refuse(const absl::Status& error) {
  if (state_->error.ok()) state_->error = Blame(state_->team, state_->operation, error);
}

void Router::RefuseSend(int rank) {
  Refuse(delivering_
             ? absl::FailedPreconditionError("a handler sent a message: reply in a second exchange")
             : absl::OutOfRangeError(
                   absl::StrCat("a message is for rank ", rank, ", outside a team of ", ranks())));
}

std::byte* Router::AppendToNew(int rank, int64_t bytes) {
  State& state = *state_;
  SendLongMessage();
  SendBucket(rank);
  if (bytes > buffer_bytes_) {
    state.long_message = std::make_unique_for_overwrite<std::byte[]>(bytes + kWordAfter);
    state.long_bytes = bytes;
    state.long_rank = rank;
    return state.long_message.get();
  }
  if (state.spare.empty())
    state.spare.push_back(std::make_unique_for_overwrite<std::byte[]>(buffer_bytes_ + kWordAfter));
  std::byte* room = state.spare.back().get();
  state.filling[rank] = std::move(state.spare.back());
  state.spare.pop_back();
  buckets_[rank] = {room + bytes, room + buffer_bytes_};
  return room;
}

void Router::AppendMany(int rank, int64_t count, int64_t size,
                        absl::FunctionRef<void(std::byte* out, int64_t first, int64_t n)> write) {
  const int64_t most = std::max<int64_t>(buffer_bytes_ / size, 1);
  for (int64_t first = 0; first < count; first += most) {
    const int64_t n = std::min(most, count - first);
    std::byte* const room = Append(rank, n * size);
    try {
      write(room, first, n);
    } catch (...) {
      // What was not written must not be sent.
      state_->long_message = nullptr;
      if (size <= buffer_bytes_) buckets_[rank].cursor = room;
      throw;
    }
  }
}

void Router::SendLongMessage() {
  if (const Bytes message = std::move(state_->long_message)) {
    SendAlone(state_->long_rank, {message.get(), state_->long_bytes});
  }
}

void Router::SendAlone(int rank, std::span<const std::byte> message) {
  State& state = *state_;
  if (const absl::Status fits = CheckFits(std::ssize(message), state.budget); !fits.ok()) {
    return Refuse(fits);
  }

  SendBucket(rank);
  if (rank == state.team.rank()) {
    CallDeliver(rank, message, /*alone=*/true);
  } else {
    state.StartSend(rank, message, kAloneTag, nullptr);
    PollUntil([&] { return state.in_flight[rank] == 0; });
  }
}

void Router::SendBucket(int rank) {
  State& state = *state_;
  Bytes buffer = std::move(state.filling[rank]);
  if (!buffer) return;
  const std::span<const std::byte> bytes(buffer.get(), std::exchange(buckets_[rank], {}).cursor);
  if (rank == state.team.rank()) {
    CallDeliver(rank, bytes, /*alone=*/false);
    state.spare.push_back(std::move(buffer));
  } else {
    if (state.in_flight[rank] >= state.most_in_flight) {
      PollUntil([&] { return state.in_flight[rank] < state.most_in_flight; });
    }
    state.StartSend(rank, bytes, kBufferTag, std::move(buffer));
  }
  ReceiveSome();
  // A test takes time for every send in flight, so it is put off until a sixteenth are new.
  if (16 * ++state.sent_since_test >= std::ssize(state.requests)) state.TestSends();
}

void Router::CallDeliver(int source, std::span<const std::byte> bytes, bool alone) {
  delivering_ = true;
  const absl::Status handled = Catch([&] {
    state_->deliver(source, bytes, alone);
    return absl::OkStatus();
  });
  delivering_ = false;
  if (!handled.ok()) Refuse(handled);
}

bool Router::ReceiveOne() {
  State& state = *state_;
  MPI_Status status;
  MPI_Request request = MPI_REQUEST_NULL;
  int bytes = 0;
  {
    const MpiLock lock;
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, state.team.comm(), &found, &status);
    if (found == 0) return false;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (bytes > state.inbox_bytes) {
      state.inbox = nullptr;
      state.inbox.reset(new (std::nothrow) std::byte[bytes + kWordAfter]);
      state.inbox_bytes = state.inbox ? bytes : 0;
      if (!state.inbox) {
        Refuse(
            absl::ResourceExhaustedError("out of memory for a message of " + FormatBytes(bytes)));
        Discard(status, state.team.comm());
        return true;
      }
    }
    MPI_Irecv(state.inbox.get(), bytes, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG,
              state.team.comm(), &request);
  }
  Await(request);
  CallDeliver(status.MPI_SOURCE, {state.inbox.get(), static_cast<size_t>(bytes)},
              status.MPI_TAG == kAloneTag);
  return true;
}

bool Router::ReceiveSome() {
  int received = 0;
  // Bounded, so that a rank to which all send still gets to send its own.
  while (received < state_->most_in_flight * ranks() && ReceiveOne()) ++received;
  return received > 0;
}

bool Router::Serve() {
  if (delivering_) return false;
  const bool received = ReceiveSome();
  return state_->TestSends() || received;
}

void Router::Report(bool served, std::vector<Need>& needs) {
  State& state = *state_;
  state.receiving.set_step(served && !delivering_ ? 1 : 0);
  state.TestSends();
  for (int rank = 0; rank < ranks(); ++rank) {
    if (state.in_flight[rank] > 0) needs.push_back({state.receiving.id(), 1, rank});
  }
}

void Router::PollUntil(absl::FunctionRef<bool()> done) {
  State& state = *state_;
  const auto explain = [&] {
    WaitAccount account = {.call = std::string(state.operation), .object = state.team.name()};
    if (state.ending.step() > 0) account.needs = {state.ending.Awaiting()};
    return account;
  };
  const absl::Status waited =
      WaitFor({.explain = explain, .on_deadlock = OnDeadlock::kOutlast, .team = &state.team}, done);
  if (!waited.ok()) Refuse(waited);
}

}  // namespace garray::internal
