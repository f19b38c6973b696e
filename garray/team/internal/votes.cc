#include "garray/team/internal/votes.h"

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/hash.h"
#include "garray/base/internal/memory.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/node_segment.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constexpr int64_t kNobody = int64_t{1} << Tally::kRankBits;

// A hash with the rank in its low bits, so that the least and the most each name a rank.
int64_t HashWithRank(absl::string_view text, int rank) {
  const auto hash = static_cast<int64_t>(StableHash(text.data(), text.size()) >> 1);
  return hash - (hash % kNobody) + rank;
}

}  // namespace

Tally::Tally(const Vote& vote, int rank) {
  fields_[kOperationLeast] = HashWithRank(vote.operation, rank);
  fields_[kOperationMost] = -fields_[kOperationLeast];
  fields_[kArgumentsLeast] = HashWithRank(vote.arguments, rank);
  fields_[kArgumentsMost] = -fields_[kArgumentsLeast];
  fields_[kFailed] = vote.failed ? rank : kNobody;
  fields_[kLeaving] = vote.leaving ? rank : kNobody;
  fields_[kAllRelease] = vote.has_releases ? 1 : 0;
  fields_[kNothingNew] = vote.has_new_releases ? 0 : 1;
  fields_[kServesWithThreads] = vote.serves_with_threads ? -1 : 0;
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
  if (!members.one_node()) return;
  const MpiLock lock;
  const auto bytes = static_cast<int64_t>(2 * sizeof(SharedVote) * members.size);
  absl::Status status =
      MapOnNode(segment_, members.comm, members.topology.node_ranks, bytes, absl::OkStatus());
  if (status.ok() && members.size > 1) status = segment_.Populate(0, bytes);
  // Without shared memory a team still works; it is an array that has to report the cause.
  int mapped = status.ok() ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &mapped, 1, MPI_INT, MPI_MIN, members.comm);
  mapped != 0 ? segment_.CloseFile() : segment_.Unmap();
}

VoteCounter::SharedVote& VoteCounter::VoteOf(int rank) const {
  return reinterpret_cast<SharedVote*>(segment_.data())[(int64_t{2} * rank) + (round_ % 2)];
}

void VoteCounter::Cast(const Vote& vote) {
  tally_ = Tally(vote, members_.rank);
  if (!in_memory()) {
    const MpiLock lock;
    MPI_Iallreduce(MPI_IN_PLACE, tally_.fields_.data(), Tally::kFields, MPI_INT64_T, MPI_MIN,
                   members_.comm, &request_);
    return;
  }
  ++round_;
  counted_ = 0;
  SharedVote& own = VoteOf(members_.rank);
  own.tally = tally_;
  std::atomic_ref(own.round).store(round_, std::memory_order_release);
}

bool VoteCounter::Count() {
  if (!in_memory()) return Test(request_);
  for (; counted_ < members_.size; ++counted_) {
    SharedVote& vote = VoteOf(counted_);
    if (std::atomic_ref(vote.round).load(std::memory_order_acquire) != round_) return false;
    for (int field = 0; field < Tally::kFields; ++field) {
      tally_.fields_[field] = std::min(tally_.fields_[field], vote.tally.fields_[field]);
    }
  }
  return true;
}

}  // namespace garray::internal
