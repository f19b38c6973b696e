// Blocking collectives with no agreement, for when every rank is known to be making the same call:
// just after an agreement, or while the team is freed.

#ifndef GARRAY_TEAM_INTERNAL_LOCKSTEP_H_
#define GARRAY_TEAM_INTERNAL_LOCKSTEP_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/team/internal/collective.h"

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

// The same for a list that has an equal share for each rank.
std::vector<int> SwapEqualShares(const TeamState& team, const std::vector<int>& outgoing);

// Memory with a run of items for each rank.
struct Runs {
  std::byte* items;
  std::span<const int> counts;
  std::span<const int> starts;
};
// Where runs of `counts` start if they lie end to end, and then where the last ends.
std::vector<int> Starts(std::span<const int> counts);
// Sends each rank its run of `outgoing`, with no copy, and calls `meanwhile`, which does not throw,
// while they travel. The ranks have swapped their counts, and none is in an exchange on the team.
void SwapItems(const TeamState& team, int64_t item_bytes, Runs outgoing, Runs incoming,
               absl::FunctionRef<void()> meanwhile);

// The `text` of `root`.
std::string Text(const TeamState& team, std::string text, int root);

}  // namespace garray::internal::lockstep

#endif  // GARRAY_TEAM_INTERNAL_LOCKSTEP_H_
