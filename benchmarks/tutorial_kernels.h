// The two kernels of docs/tutorial.md, word for word, which tests/docs checks.
#ifndef GARRAY_BENCHMARKS_TUTORIAL_KERNELS_H_
#define GARRAY_BENCHMARKS_TUTORIAL_KERNELS_H_

#include <cstdint>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/search_step.h"
#include "garray/graph/spread_step.h"
#include "garray/graph/vertex_set.h"
#include "garray/graph/vertex_values.h"

namespace garray::bench::tutorial {

using garray::LocalVertex;

// NOLINTBEGIN(misc-definitions-in-headers): one source includes it.
absl::StatusOr<garray::Array<int64_t>> Depths(const garray::Graph& graph, int64_t source_id) {
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  GARRAY_ASSIGN_OR_RETURN(auto depths, garray::VertexValues<int64_t>::Create(graph, INT64_MAX));
  GARRAY_ASSIGN_OR_RETURN(auto frontier, garray::VertexSet::Create(graph));
  GARRAY_ASSIGN_OR_RETURN(auto search, garray::SearchStep::Create(graph));
  if (const auto root = graph.Local().Find(source)) {
    depths[*root] = 0;
    frontier.Add(*root);
  }
  bool more = true;
  for (int64_t depth = 1; more; ++depth) {
    const auto visit = [&](LocalVertex /*from*/, LocalVertex to) { depths[to] = depth; };
    GARRAY_ASSIGN_OR_RETURN(more, search.Advance(frontier, visit));
  }
  return depths.ToArray();
}

absl::StatusOr<garray::Array<double>> Scores(const garray::Graph& graph, int iterations) {
  const garray::LocalGraph local = graph.Local();
  const auto count = static_cast<double>(graph.vertex_count());
  GARRAY_ASSIGN_OR_RETURN(auto scores, garray::VertexValues<double>::Create(graph, 1 / count));
  GARRAY_ASSIGN_OR_RETURN(auto step, garray::SpreadStep<double>::Create(graph));
  for (int i = 0; i < iterations; ++i) {
    double stuck = 0;  // A vertex with no arc out shares its score with all.
    for (const LocalVertex vertex : local.Own()) {
      if (local.Degree(vertex) == 0) stuck += scores[vertex];
    }
    GARRAY_ASSIGN_OR_RETURN(stuck, graph.team().AllReduce(stuck, garray::Op::kSum));
    const double base = (0.15 + (0.85 * stuck)) / count;
    GARRAY_RETURN_IF_ERROR(
        step.AdvanceAll([&](LocalVertex from) { return scores[from] / local.Degree(from); },
                        [&](LocalVertex to, double sum) { scores[to] = base + (0.85 * sum); }));
  }
  return scores.ToArray();
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace garray::bench::tutorial

#endif  // GARRAY_BENCHMARKS_TUTORIAL_KERNELS_H_
