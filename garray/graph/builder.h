#ifndef GARRAY_GRAPH_BUILDER_H_
#define GARRAY_GRAPH_BUILDER_H_

#include <cstdint>
#include <string_view>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"  // IWYU pragma: export
#include "garray/graph/internal/edge_store.h"

namespace garray {

// Collects a rank's share of the edges of a graph. Any rank may add any edge.
//
//   garray::GraphBuilder builder;
//   for (const auto& [from, to] : my_edges) builder.AddEdge(from, to);
//   GARRAY_ASSIGN_OR_RETURN(garray::Graph graph, builder.Build(team, {.directed = false}));
//
// Ids are any non-negative integers. Repeated arcs count once, by default at their least weight,
// and self-loops stay. The graph is weighted if any edge has a weight; the others then weigh 1. To
// use a builder that has been moved from is a bug, and ends the job.
class GraphBuilder {
 public:
  // Not collective. Build reports a negative id, a weight that is not finite, or a lack of memory.
  void AddEdge(int64_t source_id, int64_t target_id) { edges_.Add(source_id, target_id); }
  void AddEdge(int64_t source_id, int64_t target_id, double weight) {
    edges_.Add(source_id, target_id, weight);
  }
  // Needed only for a vertex that may have no edge.
  void AddVertex(int64_t id) { edges_.AddVertex(id); }

  // The same by names, of 1 to 8,192 bytes; see VertexNames. A graph takes names or ids, not both.
  void AddEdge(std::string_view source, std::string_view target) { edges_.Add(source, target); }
  void AddEdge(std::string_view source, std::string_view target, double weight) {
    edges_.Add(source, target, weight);
  }
  void AddVertex(std::string_view name) { edges_.AddVertex(name); }

  // Collective. Returns the graph, InvalidArgument or ResourceExhausted. It empties the builder.
  absl::StatusOr<Graph> Build(const Team& team, const GraphOptions& options = {});

  // Collective. Returns ResourceExhausted if the team clearly lacks the memory to build a graph of
  // so many distinct vertices and edges. Call it before adding what a header promises.
  static absl::Status CheckMemory(const Team& team, int64_t vertices, int64_t edges,
                                  bool weighted = false);

 private:
  graph_internal::EdgeStore edges_;
};

}  // namespace garray

#endif  // GARRAY_GRAPH_BUILDER_H_
