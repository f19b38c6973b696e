#ifndef GARRAY_TEAM_INTERNAL_BALLOT_H_
#define GARRAY_TEAM_INTERNAL_BALLOT_H_

#include <mpi.h>

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/string_view.h"

namespace garray::internal {

// The small reduction that begins every collective. Each rank fills in a ballot, and once all
// are merged, every rank holds the same outcome.
class Ballot {
 public:
  static constexpr int kRankBits = 24;

  struct Vote {
    int rank;
    absl::string_view operation;
    absl::string_view arguments;
    bool failed = false;
    bool leaving = false;  // This rank will take part in nothing that follows from the outcome.
    bool has_releases = false;
    bool has_new_releases = false;
  };

  Ballot() = default;
  explicit Ballot(const Vote& vote);

  void Merge(const Ballot& other);
  // Starts to merge all ranks' ballots. This one stays where it is until the request completes.
  MPI_Request Reduce(MPI_Comm comm);

  // Two ranks that disagree, the lower first.
  using Dissent = std::optional<std::pair<int, int>>;
  Dissent operation_dissent() const { return FindDissent(kOperationMost, kOperationLeast); }
  Dissent argument_dissent() const { return FindDissent(kArgumentsMost, kArgumentsLeast); }

  std::optional<int> first_failed() const { return FindRank(kFailed); }
  std::optional<int> first_leaving() const { return FindRank(kLeaving); }
  bool should_sweep() const { return fields_[kAllRelease] == 1 && fields_[kNothingNew] == 0; }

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
    kFields,
  };

  Dissent FindDissent(Field most, Field least) const;
  std::optional<int> FindRank(Field field) const;

  std::array<int64_t, kFields> fields_ = {};
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_BALLOT_H_
