#ifndef GARRAY_GRAPH_LOCAL_VERTEX_H_
#define GARRAY_GRAPH_LOCAL_VERTEX_H_

#include <compare>
#include <cstdint>
#include <utility>

namespace garray {

// A rank's 32-bit name for a vertex that it owns, or for a *ghost*: another rank's vertex at the
// far end of one of its arcs. It means nothing on another rank or in another graph, and converts to
// no integer by itself, so it cannot be taken for an id or a number. LocalGraph translates.
//
// Local vertices are ordered as their numbers are.
class LocalVertex {
 public:
  LocalVertex() = default;
  explicit constexpr LocalVertex(uint32_t index) : index_(index) {}

  // From 0 to below LocalGraph::size(), for tables of your own.
  constexpr uint32_t index() const { return index_; }

  friend constexpr auto operator<=>(LocalVertex, LocalVertex) = default;
  template <class State>
  friend State AbslHashValue(State state, LocalVertex vertex) {
    return State::combine(std::move(state), vertex.index_);
  }

 private:
  uint32_t index_;
};

// Which arcs of a vertex a call follows. In an undirected graph all three are the same.
enum class ArcDirection : uint8_t {
  kOut,
  kIn,
  kBoth,  // Two vertices with an arc each way are then neighbours twice.
};

}  // namespace garray

#endif  // GARRAY_GRAPH_LOCAL_VERTEX_H_
