#include "garray/team/internal/ballot.h"

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "garray/base/internal/hash.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constexpr int64_t kNobody = int64_t{1} << Ballot::kRankBits;

// A hash with the rank in its low bits, so that the least and the most each name a rank.
int64_t Signed(absl::string_view text, int rank) {
  const auto hash = static_cast<int64_t>(StableHash(text.data(), text.size()) >> 1);
  return hash - (hash % kNobody) + rank;
}

}  // namespace

Ballot::Ballot(const Vote& vote) {
  fields_[kOperationLeast] = Signed(vote.operation, vote.rank);
  fields_[kOperationMost] = -fields_[kOperationLeast];
  fields_[kArgumentsLeast] = Signed(vote.arguments, vote.rank);
  fields_[kArgumentsMost] = -fields_[kArgumentsLeast];
  fields_[kFailed] = vote.failed ? vote.rank : kNobody;
  fields_[kLeaving] = vote.leaving ? vote.rank : kNobody;
  fields_[kAllRelease] = vote.has_releases ? 1 : 0;
  fields_[kNothingNew] = vote.has_new_releases ? 0 : 1;
}

void Ballot::Merge(const Ballot& other) {
  for (int field = 0; field < kFields; ++field)
    fields_[field] = std::min(fields_[field], other.fields_[field]);
}

MPI_Request Ballot::Reduce(MPI_Comm comm) {
  const MpiLock lock;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, fields_.data(), kFields, MPI_INT64_T, MPI_MIN, comm, &request);
  return request;
}

Ballot::Dissent Ballot::FindDissent(Field most, Field least) const {
  const int64_t a = fields_[least];
  const int64_t b = -fields_[most];
  if (a / kNobody == b / kNobody) return std::nullopt;
  return std::minmax({static_cast<int>(a % kNobody), static_cast<int>(b % kNobody)});
}

std::optional<int> Ballot::FindRank(Field field) const {
  if (fields_[field] == kNobody) return std::nullopt;
  return static_cast<int>(fields_[field]);
}

}  // namespace garray::internal
