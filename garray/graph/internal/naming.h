// The step before placement in a graph of names: the ranks sort all names together.
#ifndef GARRAY_GRAPH_INTERNAL_NAMING_H_
#define GARRAY_GRAPH_INTERNAL_NAMING_H_

#include <cstdint>

#include "garray/garray.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/name_list.h"

namespace garray::graph_internal {

struct Naming {
  LargeVector<int64_t> ids;  // Of this rank's names.
  // As in VertexNames.
  Array<int64_t> ends;
  Array<uint8_t> bytes;
};

// Collective. A rank's `names` are distinct, but other ranks may have the same.
absl::StatusOr<Naming> NumberNames(const Team& team, const NameList& names);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_NAMING_H_
