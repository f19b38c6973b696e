#include "garray/graph/internal/global_forest.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "garray/garray.h"
#include "garray/graph/internal/out_of_memory.h"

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

}  // namespace

absl::Status GlobalForest::Join(std::vector<int64_t> pairs) {
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(parents_.team()));
  // One step up merges most pairs, since most parents are roots.
  GARRAY_RETURN_IF_ERROR(parents_.CollectiveGather(pairs, pairs));
  KeepDistinct(pairs);
  // Every root that has a pair hooks or is hooked onto within two turns, which halves them.
  while (true) {
    GARRAY_RETURN_IF_ERROR(FindRoots(pairs));
    KeepDistinct(pairs);
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(parents_.team()));
    GARRAY_ASSIGN_OR_RETURN(const bool any, parents_.team().AllReduce(!pairs.empty(), Op::kOr));
    if (!any) return absl::OkStatus();
    GARRAY_RETURN_IF_ERROR(Hook(pairs));
  }
}

absl::Status GlobalForest::FindRoots(std::span<int64_t> vertices) const {
  std::vector<int64_t> above(vertices.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(parents_.team()));
  while (true) {
    GARRAY_RETURN_IF_ERROR(parents_.CollectiveGather(vertices, above));
    GARRAY_ASSIGN_OR_RETURN(
        const bool done, parents_.team().AllReduce(std::ranges::equal(vertices, above), Op::kAnd));
    if (done) return absl::OkStatus();
    std::ranges::copy(above, vertices.begin());
  }
}

absl::Status GlobalForest::Hook(std::span<const int64_t> pairs) {
  struct Link {
    int64_t root;
    int64_t onto;
  };
  const auto own = parents_.Local();
  const int64_t first = own.empty() ? 0 : own.GlobalIndex(0, 0);
  std::vector<int64_t> hooked;  // Offsets.
  GARRAY_RETURN_IF_ERROR(Exchange<Link>(
      parents_.team(),
      [&](Outbox<Link>& outbox) {
        for (size_t i = 0; i < pairs.size(); i += 2) {
          outbox.Send(parents_.Owner(pairs[i]), {pairs[i], pairs[i + 1]});
        }
      },
      [&](int /*source*/, const Link& link) {
        int64_t& parent = own(link.root - first);
        if (parent == link.root) hooked.push_back(link.root - first);
        parent = std::min(parent, link.onto);
      }));
  // The hooks may form long chains. Each turn halves them.
  std::vector<int64_t> above(hooked.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(parents_.team()));
  for (bool moved = true; moved;) {
    std::ranges::transform(hooked, above.begin(), [&](int64_t offset) { return own(offset); });
    GARRAY_RETURN_IF_ERROR(parents_.CollectiveGather(above, above));
    moved = false;
    for (size_t i = 0; i < hooked.size(); ++i) {
      moved |= std::exchange(own(hooked[i]), above[i]) != above[i];
    }
    GARRAY_ASSIGN_OR_RETURN(moved, parents_.team().AllReduce(moved, Op::kOr));
  }
  return absl::OkStatus();
}

}  // namespace garray::graph_internal
