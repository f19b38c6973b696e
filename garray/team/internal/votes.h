// The small reduction with which every collective begins: each rank casts a vote, and all get the
// same tally of the votes.
#ifndef GARRAY_TEAM_INTERNAL_VOTES_H_
#define GARRAY_TEAM_INTERNAL_VOTES_H_

#include <mpi.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/segment.h"
#include "garray/team/internal/total.h"

namespace garray::internal {

struct Vote {
  absl::string_view operation;
  absl::string_view arguments;
  bool failed = false;
  bool leaving = false;       // This rank will take part in nothing that follows from the tally.
  bool has_releases = false;  // See ResourceList.
  bool has_new_releases = false;
  bool serves_with_threads = false;  // See BlockingLock.
  uint64_t unsynced = 0;             // See NoteUnsyncedCall.
  std::span<const Total> totals = {};
};

// What the votes of some ranks come to.
class Tally {
 public:
  static constexpr int kRankBits = 24;

  Tally() = default;
  Tally(const Vote& vote, int rank);

  // Two ranks that differ, the lower first.
  using Mismatch = std::optional<std::pair<int, int>>;
  Mismatch operation_mismatch() const { return FindMismatch(kOperationMost, kOperationLeast); }
  Mismatch argument_mismatch() const { return FindMismatch(kArgumentsMost, kArgumentsLeast); }

  std::optional<int> first_failed() const { return FindRank(kFailed); }
  std::optional<int> first_leaving() const { return FindRank(kLeaving); }
  // Whether there may be a resource that all ranks have released.
  bool may_free() const { return fields_[kAllRelease] == 1 && fields_[kNothingNew] == 0; }
  bool any_serves_with_threads() const { return fields_[kServesWithThreads] < 0; }
  std::span<const Total> totals() const { return std::span(totals_).first(fields_[kTotals]); }

  // Adds the votes of later ranks.
  void Join(const Tally& later);

  // Only so many of its first bytes mean anything.
  int used_bytes() const { return static_cast<int>(sizeof(fields_) + totals().size_bytes()); }
  void CopyTo(Tally& other) const;

 private:
  // The reduction keeps the least of each field; a negated field thereby keeps the most.
  enum Field : uint8_t {
    kOperationLeast,
    kOperationMost,
    kArgumentsLeast,
    kArgumentsMost,
    kFailed,
    kLeaving,
    kAllRelease,
    kNothingNew,
    kServesWithThreads,
    kTotals,  // How many there are.
    kFields,
  };

  Mismatch FindMismatch(Field most, Field least) const;
  std::optional<int> FindRank(Field field) const;

  std::array<int64_t, kFields> fields_ = {};
  std::array<Total, kMostTotals> totals_;
};

// Carries a team's votes, one round after another. On one node they go through shared memory. A
// small team's ranks send theirs to each other, which takes one hop where Open MPI's MPI_Iallreduce
// takes at least two. Other teams use that.
class VoteCounter {
 public:
  // Collective.
  explicit VoteCounter(const Members& members);

  // Does not wait. A rank casts again only once Count has returned true.
  void Cast(const Vote& vote);

  // Whether every rank has cast. If so, tally() holds the result.
  bool Count();
  // A rank whose vote Count has not found, where that is known.
  std::optional<int> awaited() const { return reduces() ? std::nullopt : std::optional(counted_); }
  const Tally& tally() const { return tally_; }

  // Whether Count leaves it to the caller to let MPI make progress.
  bool in_memory() const { return segment_.data() != nullptr; }

  void Free();

 private:
  struct SharedVote;

  // The vote of one rank of a small team, and the messages from and to that rank.
  struct Mail {
    Tally vote;
    MPI_Request receiving = MPI_REQUEST_NULL;
    MPI_Request sending = MPI_REQUEST_NULL;
  };

  bool reduces() const { return !in_memory() && mail_.empty(); }
  SharedVote& VoteOf(int rank) const;
  void SendToAll();
  // This round's vote of `rank`, or null if it has yet to come.
  const Tally* Arrived(int rank);

  const Members& members_;
  Tally tally_;
  int counted_;  // The ranks whose votes of this round are in `tally_`.

  Segment segment_;
  int64_t round_ = 0;

  std::vector<Mail> mail_;  // By rank.

  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  MPI_Op join_ = MPI_OP_NULL;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_VOTES_H_
