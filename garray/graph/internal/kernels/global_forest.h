// Union-find across ranks, over an array of parents in blocks. A parent is never larger than its
// child, so a root is the smallest of its tree.
#ifndef GARRAY_GRAPH_INTERNAL_KERNELS_GLOBAL_FOREST_H_
#define GARRAY_GRAPH_INTERNAL_KERNELS_GLOBAL_FOREST_H_

#include <cstdint>
#include <span>
#include <vector>

#include "garray/garray.h"

namespace garray::graph_internal {

// Collective. Joins the trees of pairs[0] and pairs[1], of pairs[2] and pairs[3], and so on. It is
// fastest if most parents are roots.
absl::Status JoinTrees(Array<int64_t>& parents, std::vector<int64_t> pairs);

// Collective. Replaces each vertex by its root.
absl::Status FindRoots(const Array<int64_t>& parents, std::span<int64_t> vertices);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_KERNELS_GLOBAL_FOREST_H_
