#include "garray/team/internal/votes.h"

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/hash.h"
#include "garray/base/internal/memory.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/node_segment.h"
#include "garray/team/internal/tags.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constexpr int64_t kNobody = int64_t{1} << Tally::kRankBits;
constexpr int kMostRanksOfSmallTeam = 8;

// A hash with the rank in its low bits, so that the least and the most each name a rank.
int64_t HashWithRank(absl::string_view text, int rank, uint64_t seed = 0) {
  const auto hash = static_cast<int64_t>(StableHash(text.data(), text.size(), seed) >> 1);
  return hash - (hash % kNobody) + rank;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature.
void JoinTallies(void* earlier, void* later, int* count, MPI_Datatype* /*type*/) {
  for (size_t at = 0; at < *count * sizeof(Tally); at += sizeof(Tally)) {
    auto joined = LoadBytes<Tally>(static_cast<std::byte*>(earlier) + at);
    joined.Join(LoadBytes<Tally>(static_cast<std::byte*>(later) + at));
    std::memcpy(static_cast<std::byte*>(later) + at, &joined, sizeof(Tally));
  }
}

}  // namespace

Tally::Tally(const Vote& vote, int rank) {
  fields_[kOperationLeast] = HashWithRank(vote.operation, rank);
  fields_[kOperationMost] = -fields_[kOperationLeast];
  fields_[kArgumentsLeast] = HashWithRank(vote.arguments, rank, vote.unsynced);
  fields_[kArgumentsMost] = -fields_[kArgumentsLeast];
  fields_[kFailed] = vote.failed ? rank : kNobody;
  fields_[kLeaving] = vote.leaving ? rank : kNobody;
  fields_[kAllRelease] = vote.has_releases ? 1 : 0;
  fields_[kNothingNew] = vote.has_new_releases ? 0 : 1;
  fields_[kServesWithThreads] = vote.serves_with_threads ? -1 : 0;
  fields_[kTotals] = std::ssize(vote.totals);
  std::ranges::copy(vote.totals, totals_.begin());
}

void Tally::Join(const Tally& later) {
  for (int field = 0; field < kFields; ++field) {
    fields_[field] = std::min(fields_[field], later.fields_[field]);
  }
  for (int i = 0; i < fields_[kTotals]; ++i) totals_[i].Join(later.totals_[i]);
}

void Tally::CopyTo(Tally& other) const {
  other.fields_ = fields_;
  std::ranges::copy(totals(), other.totals_.begin());
}

Tally::Mismatch Tally::FindMismatch(Field most, Field least) const {
  const int64_t a = fields_[least];
  const int64_t b = -fields_[most];
  if (a / kNobody == b / kNobody) return std::nullopt;
  return std::minmax({static_cast<int>(a % kNobody), static_cast<int>(b % kNobody)});
}

std::optional<int> Tally::FindRank(Field field) const {
  if (fields_[field] == kNobody) return std::nullopt;
  return static_cast<int>(fields_[field]);
}

// A rank has one for even rounds and one for odd, since it is never two rounds ahead of a reader.
struct alignas(kCacheLine) VoteCounter::SharedVote {
  int64_t round;
  Tally tally;
};

VoteCounter::VoteCounter(const Members& members) : members_(members), counted_(members.size) {
  const MpiLock lock;
  if (members.one_node()) {
    const auto bytes = static_cast<int64_t>(2 * sizeof(SharedVote) * members.size);
    absl::Status status =
        MapOnNode(segment_, members.comm, members.topology.node_ranks, bytes, absl::OkStatus());
    if (status.ok() && members.size > 1) status = segment_.Populate(0, bytes);
    // Without shared memory a team still works; it is an array that has to report the cause.
    int mapped = status.ok() ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &mapped, 1, MPI_INT, MPI_MIN, members.comm);
    mapped != 0 ? segment_.CloseFile() : segment_.Unmap();
  }
  if (in_memory()) return;
  if (members.size <= kMostRanksOfSmallTeam && !members.topology.routes()) {
    mail_.resize(members.size);
    return;
  }
  MPI_Type_contiguous(sizeof(Tally), MPI_BYTE, &type_);
  MPI_Type_commit(&type_);
  MPI_Op_create(JoinTallies, /*commute=*/0, &join_);
}

void VoteCounter::Free() {
  segment_.Unmap();
  if (join_ == MPI_OP_NULL) return;
  const MpiLock lock;
  MPI_Op_free(&join_);
  MPI_Type_free(&type_);
}

VoteCounter::SharedVote& VoteCounter::VoteOf(int rank) const {
  return reinterpret_cast<SharedVote*>(segment_.data())[(int64_t{2} * rank) + (round_ % 2)];
}

void VoteCounter::Cast(const Vote& vote) {
  tally_ = Tally(vote, members_.rank);
  if (reduces()) {
    const MpiLock lock;
    MPI_Iallreduce(MPI_IN_PLACE, &tally_, 1, type_, join_, members_.comm, &request_);
    return;
  }
  counted_ = 0;
  if (!in_memory()) return SendToAll();
  ++round_;
  SharedVote& own = VoteOf(members_.rank);
  tally_.CopyTo(own.tally);
  std::atomic_ref(own.round).store(round_, std::memory_order_release);
}

void VoteCounter::SendToAll() {
  const MpiLock lock;
  Tally& own = mail_[members_.rank].vote;
  tally_.CopyTo(own);
  for (int step = 1; step < members_.size; ++step) {
    const int rank = (members_.rank + step) % members_.size;
    Mail& mail = mail_[rank];
    MPI_Irecv(&mail.vote, sizeof(Tally), MPI_BYTE, rank, kVoteTag, members_.comm, &mail.receiving);
    MPI_Isend(&own, own.used_bytes(), MPI_BYTE, rank, kVoteTag, members_.comm, &mail.sending);
  }
}

const Tally* VoteCounter::Arrived(int rank) {
  if (in_memory()) {
    SharedVote& vote = VoteOf(rank);
    const bool cast = std::atomic_ref(vote.round).load(std::memory_order_acquire) == round_;
    return cast ? &vote.tally : nullptr;
  }
  Mail& mail = mail_[rank];
  const auto done = [](MPI_Request& request) {
    return request == MPI_REQUEST_NULL || Test(request);
  };
  return done(mail.receiving) && done(mail.sending) ? &mail.vote : nullptr;
}

// In the order of the ranks, so that each gets the same sums.
bool VoteCounter::Count() {
  if (reduces()) return Test(request_);
  for (; counted_ < members_.size; ++counted_) {
    const Tally* vote = Arrived(counted_);
    if (vote == nullptr) return false;
    counted_ == 0 ? vote->CopyTo(tally_) : tally_.Join(*vote);
  }
  return true;
}

}  // namespace garray::internal
