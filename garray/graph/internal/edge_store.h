#ifndef GARRAY_GRAPH_INTERNAL_EDGE_STORE_H_
#define GARRAY_GRAPH_INTERNAL_EDGE_STORE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/name_list.h"

namespace garray::graph_internal {

// The error for a graph of both names and ids.
absl::Status MixedVertices();

// The edges that one rank has added: 8 bytes each, and 8 more for a weight.
class EdgeStore {
 public:
  struct Ends {
    uint32_t source;  // Indices from ids().
    uint32_t target;
  };
  // In chunks, so that growing copies nothing and sending frees as it goes.
  struct Chunk {
    LargeVector<Ends> edges;
    LargeVector<double> weights;  // Of the first edges. The others weigh 1.
  };

  // A Vertex is an id or a name.
  template <class Vertex>
  void Add(Vertex source, Vertex target, std::optional<double> weight = {}) {
    RequireNotMovedFrom();
    weighted_ |= weight.has_value();
    // Edges wait, so that the cache misses of indexing their ids overlap.
    queue_[queued_++] = {IdOf(source), IdOf(target), weight.value_or(1)};
    if (queued_ == queue_.size()) StoreQueued();
  }
  void AddVertex(int64_t id);
  void AddVertex(std::string_view name);

  // Stores what is queued. Returns why the first bad edge or vertex was refused, if one was, or
  // that memory ran out. The message names `rank`.
  absl::Status Finish(int rank);

  bool weighted() const { return weighted_; }
  bool has_ids() const { return has_ids_; }
  NameList& names() { return names_; }
  KeyIndexer& ids() { return ids_; }
  std::vector<Chunk>& chunks() { return chunks_; }

 private:
  struct Edge {
    int64_t source;
    int64_t target;
    double weight;
  };

  int64_t IdOf(int64_t id) {
    has_ids_ = true;
    return id;
  }
  // A stand-in, whose index in ids() is the place of `name` in names().
  int64_t IdOf(std::string_view name);
  // A vertex in a message.
  std::string Describe(int64_t id);

  void StoreQueued();
  void Store(std::span<const Edge> edges);
  // Returns whether `id` may be added, and otherwise notes why not.
  bool Admit(int64_t id);
  // Calls `grow` unless memory has run out, and notes if it does.
  void Attempt(auto grow);
  void RequireNotMovedFrom() const {
    if (ids_.moved_from()) Abort("a GraphBuilder was used after it was moved from");
  }

  std::array<Edge, 32> queue_;
  size_t queued_ = 0;
  bool weighted_ = false;
  bool has_ids_ = false;
  bool out_of_memory_ = false;
  absl::Status error_;
  KeyIndexer ids_;
  NameList names_;
  std::vector<Chunk> chunks_;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_EDGE_STORE_H_
