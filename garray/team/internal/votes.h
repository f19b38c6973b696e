// The small reduction with which every collective begins: each rank casts a vote, and all get the
// same tally of the votes.
#ifndef GARRAY_TEAM_INTERNAL_VOTES_H_
#define GARRAY_TEAM_INTERNAL_VOTES_H_

#include <mpi.h>

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/string_view.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/segment.h"

namespace garray::internal {

struct Vote {
  absl::string_view operation;
  absl::string_view arguments;
  bool failed = false;
  bool leaving = false;       // This rank will take part in nothing that follows from the tally.
  bool has_releases = false;  // See ResourceList.
  bool has_new_releases = false;
  bool serves_with_threads = false;  // See BlockingLock.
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

 private:
  friend class VoteCounter;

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
    kFields,
  };

  Mismatch FindMismatch(Field most, Field least) const;
  std::optional<int> FindRank(Field field) const;

  std::array<int64_t, kFields> fields_ = {};
};

// Carries a team's votes, one round after another: through shared memory if the team is one node,
// which is several times faster, and else through MPI.
class VoteCounter {
 public:
  // Collective.
  explicit VoteCounter(const Members& members);

  // Does not wait. A rank casts again only once Count has returned true.
  void Cast(const Vote& vote);

  // Whether every rank has cast. If so, tally() holds the result.
  bool Count();
  // A rank whose vote Count has not found, where that is known.
  std::optional<int> awaited() const {
    return in_memory() ? std::optional(counted_) : std::nullopt;
  }
  const Tally& tally() const { return tally_; }

  // Whether Count leaves it to the caller to let MPI make progress.
  bool in_memory() const { return segment_.data() != nullptr; }

  void Free() { segment_.Unmap(); }

 private:
  struct SharedVote;

  SharedVote& VoteOf(int rank) const;

  const Members& members_;
  Tally tally_;
  MPI_Request request_ = MPI_REQUEST_NULL;

  Segment segment_;
  int64_t round_ = 0;
  int counted_;  // The ranks whose votes of this round are in `tally_`.
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_VOTES_H_
