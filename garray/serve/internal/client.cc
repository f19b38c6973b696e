#include "garray/serve/internal/client.h"

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/base/internal/log.h"
#include "garray/base/internal/memory.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/wire.h"
#include "garray/team/internal/function_scope.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/tags.h"
#include "garray/team/internal/wait.h"

namespace garray::internal {

Client::Owner& Client::OwnerAt(int rank) {
  ForbidInRemoteFunction();
  if (owners_[rank] == nullptr) owners_[rank] = std::make_unique<Owner>(Owner{.rank = rank});
  return *owners_[rank];
}

RecordHeader Client::Record(const Address& to, int64_t bytes, Receiver receiver) {
  NoteRequestActivity();
  uint64_t call = 0;
  if (receiver) expected_.emplace(call = ++calls_, Expected{to.rank, std::move(receiver)});
  return {to.object, call, static_cast<int32_t>(bytes), to.verb};
}

std::byte* Client::Post(const Address& to, int64_t bytes, int64_t reply_bytes, Receiver receiver) {
  Owner& owner = OwnerAt(to.rank);
  const int64_t reply = receiver ? RecordBytes(reply_bytes) : 0;
  if (owner.open && (owner.open.room() < RecordBytes(bytes) ||
                     owner.reply_bytes + reply > RecordBytes(frames().longest_payload()))) {
    SendOpen(owner);
  }
  if (!owner.open) owner.open = frames().Take();
  owner.reply_bytes += reply;
  return owner.open.Append(Record(to, bytes, std::move(receiver)));
}

void Client::Post(const Address& to, Frame frame, int64_t bytes, int64_t reply_bytes,
                  Receiver receiver, bool more) {
  Owner& owner = OwnerAt(to.rank);
  SendOpen(owner);
  owner.reply_bytes = receiver ? RecordBytes(reply_bytes) : 0;
  frame.Append(Record(to, bytes, std::move(receiver)));
  owner.open = std::move(frame);
  if (more) SendOpen(owner);
}

// The owner starts its halves in the order of the requests, and MPI matches them in that order.
void Client::Transfer(const Address& to, Bytes request, bool put, void* memory, int64_t bytes) {
  constexpr size_t kMostTransfers = 8;
  Owner& owner = OwnerAt(to.rank);
  WaitForTransfer([&] {
    NoteWaiting(to.rank);
    return owner.transfers.size() < kMostTransfers;
  });
  SendOpen(owner);  // So that nothing waits between here and the start of the transfer.
  if (owner.transfers.empty()) transferring_.push_back(&owner);
  StraightTransfer& transfer =
      owner.transfers.emplace_back(StraightTransfer{owner.sent + 1, MPI_REQUEST_NULL, false});
  const auto answered = [&transfer](Bytes /*reply*/) { transfer.answered = true; };
  try {
    CopyBytes(request, Post(to, std::ssize(request), 0, answered));
  } catch (...) {
    owner.transfers.pop_back();
    throw;
  }
  transfer.request = put ? wire_.StartSend(to.rank, kPutTag, memory, bytes)
                         : wire_.StartReceive(to.rank, kGetTag, memory, bytes);
  Push(to.rank, transfer.mark);
}

void Client::TestTransfers() {
  std::erase_if(transferring_, [](Owner* owner) {
    auto& transfers = owner->transfers;
    while (!transfers.empty() && transfers.front().answered && Test(transfers.front().request)) {
      transfers.pop_front();
    }
    return transfers.empty();
  });
}

Client::Mark Client::mark(int rank) {
  const Owner& owner = OwnerAt(rank);
  return owner.sent + (owner.open ? 1 : 0);
}

void Client::Push(int rank, Mark mark) {
  Owner& owner = OwnerAt(rank);
  owner.pushed |= mark > std::max(owner.asked, owner.acknowledged);
  SendIfDue(owner);
}

bool Client::Reached(int rank, Mark mark) {
  const Owner& owner = OwnerAt(rank);
  NoteWaiting(rank);
  return owner.acknowledged >= mark &&
         (owner.transfers.empty() || owner.transfers.front().mark > mark);
}

void Client::Flush(int rank) {
  const Mark last = mark(rank);
  Push(rank, last);
  WaitForTransfer([&] { return Reached(rank, last); });
}

void Client::SendIfDue(Owner& owner) {
  const bool idle = owner.acknowledged >= owner.asked;
  if ((owner.pushed || (owner.open && idle)) && MaySend(owner)) Send(owner, /*ask=*/true);
}

void Client::SendOpen(Owner& owner) {
  WaitForTransfer([&] {
    NoteWaiting(owner.rank);
    if (owner.open && MaySend(owner)) Send(owner, /*ask=*/owner.pushed);
    return !owner.open;
  });
}

void Client::Send(Owner& owner, bool ask) {
  ++owner.sent;
  // Halfway to the limit, so that an acknowledgement is on its way before that is reached.
  ask |= owner.sent - std::max(owner.asked, owner.acknowledged) >= DivideUp(most_in_flight_, 2);
  if (ask) owner.asked = owner.sent;
  Frame frame = owner.open ? std::move(owner.open) : frames().Take();
  frame.header() = {ask ? FrameHeader::Kind::kRequestsToAcknowledge : FrameHeader::Kind::kRequests,
                    owner.sent};
  owner.reply_bytes = 0;
  owner.pushed = false;
  wire_.Send(owner.rank, std::move(frame));
}

uint64_t Client::StartCall(const Address& to, std::initializer_list<Bytes> parts,
                           Receiver receiver) {
  int64_t bytes = 0;
  for (const Bytes part : parts) bytes += std::ssize(part);
  const auto fill = [&](std::byte* at) {
    for (const Bytes part : parts) at = CopyBytes(part, at);
  };
  if (bytes <= frames().longest_payload()) {
    fill(Post(to, bytes, 0, std::move(receiver)));
  } else {
    Frame frame = frames().Take(Frame::kHeaderBytes + RecordBytes(bytes));
    fill(frame.next_payload());
    Post(to, std::move(frame), bytes, 0, std::move(receiver), /*more=*/false);
  }
  Push(to.rank, mark(to.rank));
  return calls_;
}

void Client::Cancel(int rank, uint64_t call) {
  if (!expected_.contains(call)) return;
  std::memcpy(Post({rank, 0, kCancelVerb}, sizeof(call)), &call, sizeof(call));
  Flush(rank);
  expected_.erase(call);
}

void Client::Receive(int rank, const Frame& replies) {
  replies.ForEachRecord([&](const RecordHeader& record, Bytes payload) {
    NoteRequestActivity();
    if (auto entry = expected_.extract(record.call)) entry.mapped().receiver(payload);
  });
  Owner& owner = OwnerAt(rank);
  owner.acknowledged = replies.header().number;
  owner.polls = 0;
  SendIfDue(owner);
}

void Client::NoteWaiting(int rank) {
  constexpr int64_t kPollsPerLook = 64;  // Reading the clock costs more than a poll.
  static constinit bool has_logged = false;
  Owner& owner = OwnerAt(rank);
  if (has_logged || owner.acknowledged >= owner.asked || ++owner.polls % kPollsPerLook != 0) return;
  if (owner.polls == kPollsPerLook) owner.waiting_since = MPI_Wtime();
  if (MPI_Wtime() - owner.waiting_since < owner_patience_seconds) return;
  has_logged = true;
  LogWarning(absl::StrCat(
      "has waited ", owner_patience_seconds, " s for rank ", rank,
      " to answer a request, which it does only inside garray: have it call Team::Progress as it "
      "computes, ",
      CanStandBy() ? "and hold no MpiLock as it waits"
                   : "start MPI with MPI_THREAD_MULTIPLE for a standby thread",
      ", or use the rma transport"));
}

// An empty frame makes the owner try its parked requests, and is acknowledged after their replies.
void Client::Settle() {
  std::vector<int> ranks;
  ranks.reserve(expected_.size());
  for (const auto& [call, expected] : expected_) ranks.push_back(expected.rank);
  for (const int rank : ranks) {
    Flush(rank);
    const Mark empty = mark(rank) + 1;
    Push(rank, empty);
    WaitForTransfer([&] { return Reached(rank, empty); });
  }
}

}  // namespace garray::internal
