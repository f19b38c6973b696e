#ifndef GARRAY_GRAPH_INTERNAL_GLOBAL_FOREST_H_
#define GARRAY_GRAPH_INTERNAL_GLOBAL_FOREST_H_

#include <cstdint>
#include <span>
#include <vector>

#include "garray/garray.h"

namespace garray::graph_internal {

// Union-find over a borrowed array of parents, in blocks. A parent is never larger than its child,
// so a root is the smallest of its tree.
class GlobalForest {
 public:
  explicit GlobalForest(Array<int64_t>& parents) : parents_(parents) {}

  // The caller starts the forest here, with paths that are short.
  std::span<int64_t> own_parents() { return parents_.Local().span(); }

  // Collective. Joins the trees of pairs[0] and pairs[1], of pairs[2] and pairs[3], and so on.
  absl::Status Join(std::vector<int64_t> pairs);

  // Collective. Replaces each vertex by its root.
  absl::Status FindRoots(std::span<int64_t> vertices) const;

 private:
  absl::Status Hook(std::span<const int64_t> pairs);

  Array<int64_t>& parents_;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_GLOBAL_FOREST_H_
