#ifndef GARRAY_GRAPH_VERTEX_SET_H_
#define GARRAY_GRAPH_VERTEX_SET_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/bits.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"

namespace garray {

template <class T>
class VertexValues;
template <class T, Op kOp>
class SpreadStep;

// A set of this rank's local vertices, such as the frontier of a search. It is both a list and a
// bitmap, so a call costs by its members while they are few, and by words of bits once they are
// many. Calls are local unless they say otherwise. A vertex that the graph lacks ends the job.
class VertexSet {
 public:
  // Collective. Returns an empty set, which never needs more memory.
  static absl::StatusOr<VertexSet> Create(const Graph& graph);

  VertexSet(VertexSet&&) noexcept = default;
  VertexSet& operator=(VertexSet&&) noexcept = default;

  bool Contains(LocalVertex vertex) const { return bits_.Has(Checked(vertex)); }
  // Returns whether `vertex` is new.
  bool Add(LocalVertex vertex) {
    if (Contains(vertex)) return false;
    bits_.Add(vertex);
    members_[size_++] = vertex;
    return true;
  }
  // Adds every own vertex.
  void AddOwn();

  template <std::predicate<LocalVertex> Predicate>
  void RemoveIf(Predicate unwanted) {
    size_t kept = 0;
    for (const LocalVertex vertex : *this) {
      if (unwanted(vertex)) {
        bits_.Remove(vertex);
      } else {
        members_[kept++] = vertex;
      }
    }
    size_ = kept;
  }
  void Clear();

  // The members, in the order in which they were added. Add leaves the earlier ones in place.
  const LocalVertex* begin() const { return members_.data(); }
  const LocalVertex* end() const { return begin() + size(); }
  size_t size() const { return part_ == nullptr ? 0 : size_; }
  bool empty() const { return size() == 0; }

  // Collective. How many vertices are in their owners' sets.
  absl::StatusOr<int64_t> CollectiveSize() const;

 private:
  friend class SearchStep;
  template <class T>
  friend class VertexValues;
  template <class T, Op kOp>
  friend class SpreadStep;

  explicit VertexSet(const Graph& graph)
      : team_(graph.team()), part_(graph_internal::SharedPartOf(graph)) {}

  LocalVertex Checked(LocalVertex vertex) const {
    if (vertex.index() >= members_.size()) [[unlikely]] {
      graph_internal::RefuseVertex("VertexSet", vertex, members_.size());
    }
    return vertex;
  }
  // Ends the job if it has been moved from.
  const graph_internal::Part& part() const;
  void RemoveGhosts();

  Team team_;
  std::shared_ptr<const graph_internal::Part> part_;
  graph_internal::Bits bits_;
  graph_internal::LargeVector<LocalVertex> members_;  // With room for all local vertices.
  size_t size_ = 0;
};

}  // namespace garray

#endif  // GARRAY_GRAPH_VERTEX_SET_H_
