#ifndef GARRAY_TEAM_TEAM_OPTIONS_H_
#define GARRAY_TEAM_TEAM_OPTIONS_H_

namespace garray {

// The same on every rank. A sub-team inherits its parent's.
struct TeamOptions {
  // If positive, splits each host into pretend nodes of this many ranks, which reach one another
  // through MPI alone: 1 turns shared memory off. If 0, GARRAY_RANKS_PER_NODE applies, if set.
  int ranks_per_node = 0;
};

}  // namespace garray

#endif  // GARRAY_TEAM_TEAM_OPTIONS_H_
