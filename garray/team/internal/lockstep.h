// Blocking collectives with no agreement, for when every rank is known to be making the same call:
// just after an agreement, or while the team is freed.

#ifndef GARRAY_TEAM_INTERNAL_LOCKSTEP_H_
#define GARRAY_TEAM_INTERNAL_LOCKSTEP_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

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

// The `text` of `root`.
std::string Text(const TeamState& team, std::string text, int root);

}  // namespace garray::internal::lockstep

#endif  // GARRAY_TEAM_INTERNAL_LOCKSTEP_H_
