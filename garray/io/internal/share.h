
#ifndef GARRAY_IO_INTERNAL_SHARE_H_
#define GARRAY_IO_INTERNAL_SHARE_H_

#include <cstdint>
#include <utility>

#include "garray/layout/internal/axis.h"
#include "garray/team/team.h"

namespace garray::internal {

// The first of `count` items of a file that this rank takes, and the end of them.
inline std::pair<int64_t, int64_t> ShareOf(const Team& team, int64_t count) {
  const Axis shares = Axis::Block(count, team.size());
  const int64_t first = shares.Global(team.rank(), 0);
  return {first, first + shares.Length(team.rank())};
}

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_SHARE_H_
