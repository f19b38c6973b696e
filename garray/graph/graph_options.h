#ifndef GARRAY_GRAPH_GRAPH_OPTIONS_H_
#define GARRAY_GRAPH_GRAPH_OPTIONS_H_

#include <cstdint>
#include <string>

namespace garray {

// How the vertices are dealt to the ranks. Either way a vertex's arcs all lie on its owner.
enum class VertexPlacement : uint8_t {
  // In ranges of ids with about as many arcs each. Neighbours with close ids, as in a mesh, then
  // share a rank. Numbers ascend with the ids.
  kById,
  // In an order that scatters close ids. The ranks get about as many vertices as well as arcs, even
  // if the ids are sorted by degree. Numbers follow that order, at any number of ranks.
  kScattered,
};

// The weight of an arc that is given several times.
enum class RepeatedArcs : uint8_t {
  kLeast,
  kGreatest,
  kSum,  // The graph is then weighted, so without given weights it counts the repeats.
};

// The same on every rank.
struct GraphOptions {
  bool directed = true;
  RepeatedArcs repeats = RepeatedArcs::kLeast;
  VertexPlacement placement = VertexPlacement::kById;
  std::string name = {};  // For messages.
};

}  // namespace garray

#endif  // GARRAY_GRAPH_GRAPH_OPTIONS_H_
