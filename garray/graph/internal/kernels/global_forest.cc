#include "garray/graph/internal/kernels/global_forest.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "garray/garray.h"
#include "garray/graph/internal/collective.h"

namespace garray::graph_internal {
namespace {

// Drops the pairs that are equal or repeated, and puts the larger of each first.
void KeepDistinct(std::vector<int64_t>& pairs) {
  absl::flat_hash_set<std::pair<int64_t, int64_t>> seen;
  size_t kept = 0;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const int64_t larger = std::max(pairs[i], pairs[i + 1]);
    const int64_t smaller = std::min(pairs[i], pairs[i + 1]);
    if (larger == smaller || !seen.emplace(larger, smaller).second) continue;
    pairs[kept++] = larger;
    pairs[kept++] = smaller;
  }
  pairs.resize(kept);
}

// Collective. Hangs the first root of each pair under the second, or under a smaller one.
absl::Status Hook(Array<int64_t>& parents, std::span<const int64_t> pairs) {
  struct Link {
    int64_t root;
    int64_t onto;
  };
  const auto own = parents.Local();
  const int64_t first = own.empty() ? 0 : own.GlobalIndex(0, 0);
  std::vector<int64_t> hooked;  // Offsets.
  GARRAY_RETURN_IF_ERROR(Exchange<Link>(
      parents.team(),
      [&](Outbox<Link>& outbox) {
        for (size_t i = 0; i < pairs.size(); i += 2) {
          outbox.Send(parents.Owner(pairs[i]), {pairs[i], pairs[i + 1]});
        }
      },
      [&](int /*source*/, const Link& link) {
        int64_t& parent = own(link.root - first);
        if (parent == link.root) hooked.push_back(link.root - first);
        parent = std::min(parent, link.onto);
      }));
  // The hooks may form long chains. Each turn halves them.
  std::vector<int64_t> above(hooked.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(parents.team()));
  for (bool moved = true; moved;) {
    std::ranges::transform(hooked, above.begin(), [&](int64_t offset) { return own(offset); });
    GARRAY_RETURN_IF_ERROR(parents.CollectiveGather(above, above));
    moved = false;
    for (size_t i = 0; i < hooked.size(); ++i) {
      moved |= std::exchange(own(hooked[i]), above[i]) != above[i];
    }
    GARRAY_ASSIGN_OR_RETURN(moved, parents.team().AllReduce(moved, Op::kOr));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status JoinTrees(Array<int64_t>& parents, std::vector<int64_t> pairs) {
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(parents.team()));
  // Most parents are roots, so replacing the vertices by their parents makes most pairs repeats.
  GARRAY_RETURN_IF_ERROR(parents.CollectiveGather(pairs, pairs));
  KeepDistinct(pairs);
  // Within two turns each root in a pair is joined to another, so their number halves.
  while (true) {
    GARRAY_RETURN_IF_ERROR(FindRoots(parents, pairs));
    KeepDistinct(pairs);
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(parents.team()));
    GARRAY_ASSIGN_OR_RETURN(const bool any, parents.team().AllReduce(!pairs.empty(), Op::kOr));
    if (!any) return absl::OkStatus();
    GARRAY_RETURN_IF_ERROR(Hook(parents, pairs));
  }
}

absl::Status FindRoots(const Array<int64_t>& parents, std::span<int64_t> vertices) {
  std::vector<int64_t> above(vertices.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(parents.team()));
  while (true) {
    GARRAY_RETURN_IF_ERROR(parents.CollectiveGather(vertices, above));
    GARRAY_ASSIGN_OR_RETURN(
        const bool done, parents.team().AllReduce(std::ranges::equal(vertices, above), Op::kAnd));
    if (done) return absl::OkStatus();
    std::ranges::copy(above, vertices.begin());
  }
}

}  // namespace garray::graph_internal
