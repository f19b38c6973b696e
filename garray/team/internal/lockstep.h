// Blocking collectives with no agreement, for when every rank is known to be making the same call:
// just after an agreement, or while the team is freed.

#ifndef GARRAY_TEAM_INTERNAL_LOCKSTEP_H_
#define GARRAY_TEAM_INTERNAL_LOCKSTEP_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "garray/team/internal/collective.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

// The MpiLock, for blocking MPI calls that all ranks of `team` are about to make.
//
// A rank answers no request inside such a call. If another thread of a second rank waited for its
// reply with the MpiLock held, the second could never join the call. So where that may happen, the
// ranks first take the lock, and then serve until all have it.
class [[nodiscard]] BlockingLock {
 public:
  explicit BlockingLock(const TeamState& team);

 private:
  MpiLock lock_;
};

}  // namespace garray::internal

namespace garray::internal::lockstep {

using Words = std::vector<int64_t>;

// Combine the ranks' `words` in place.
void Sum(const TeamState& team, std::span<int64_t> words);
void Max(const TeamState& team, std::span<int64_t> words);
void Or(const TeamState& team, std::span<int64_t> words);

// All ranks' `words`, in rank order: under 2^31 in all.
Words Gather(const TeamState& team, std::span<const int64_t> words);

// Sends each rank its list, and returns what each sent here. Either way, under 2^31 words in all.
std::vector<Words> Swap(const TeamState& team, const std::vector<Words>& outgoing);

// The `text` of `root`.
std::string Text(const TeamState& team, std::string text, int root);

}  // namespace garray::internal::lockstep

#endif  // GARRAY_TEAM_INTERNAL_LOCKSTEP_H_
