#ifndef EXAMPLES_TEAM_OPTIONS_H_
#define EXAMPLES_TEAM_OPTIONS_H_

#include <cstdlib>

#include "garray/team/team_options.h"

namespace garray::examples {

// The examples make no MPI call of their own, so they ask for the served transport.
// GARRAY_TRANSPORT picks another, to compare.
inline TeamOptions PreferServed() {
  return {.transport =
              std::getenv("GARRAY_TRANSPORT") == nullptr ? Transport::kServed : Transport::kAuto};
}

}  // namespace garray::examples

#endif  // EXAMPLES_TEAM_OPTIONS_H_
