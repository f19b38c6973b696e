// Finds the accesses to one owner's block that conflict, with nothing to order them.

#ifndef GARRAY_CHECK_INTERNAL_RACES_H_
#define GARRAY_CHECK_INTERNAL_RACES_H_

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "garray/check/internal/access_log.h"
#include "garray/layout/internal/layout.h"

namespace garray::internal {

// All the conflicts between two source lines on two ranks. It is plain words, to be sent.
struct Race {
  struct Side {
    int64_t rank;
    int64_t line;
    int64_t file;  // An address on that rank.
    int64_t use;
    int64_t async;

    friend std::strong_ordering operator<=>(const Side&, const Side&) = default;
  };

  std::array<Side, 2> sides;  // Ascending.
  // The box round the elements.
  Coords lo;
  Coords hi;
};

// Widens the one of `races` that has the same sides as `race`, or adds that if they are few.
void AddRace(std::vector<Race>& races, const Race& race);

std::vector<Race> FindRaces(const Layout& layout, int owner, std::span<const Entry> entries);

}  // namespace garray::internal

#endif  // GARRAY_CHECK_INTERNAL_RACES_H_
