#ifndef GARRAY_GRAPH_INTERNAL_KERNELS_DISTANCE_BINS_H_
#define GARRAY_GRAPH_INTERNAL_KERNELS_DISTANCE_BINS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <queue>
#include <utility>
#include <vector>

#include "garray/graph/local_vertex.h"

namespace garray::graph_internal {

// A priority queue of own vertices, the least key on top.
template <class Key>
using VertexHeap = std::priority_queue<std::pair<Key, LocalVertex>,
                                       std::vector<std::pair<Key, LocalVertex>>, std::greater<>>;

// Own vertices by distance, in bins of width `delta`. The nearest bins are a ring of lists; a heap
// holds the rest, so that memory does not depend on the weights.
class DistanceBins {
 public:
  static constexpr int64_t kNone = std::numeric_limits<int64_t>::max();

  explicit DistanceBins(double delta)
      : scale_(1 / std::max(delta, std::numeric_limits<double>::min())), ring_(kRing) {}

  int64_t BinOf(double distance) const {
    return static_cast<int64_t>(std::min(distance * scale_, 0x1p62));
  }

  // `distance` is not before the current bin.
  void Add(LocalVertex vertex, double distance) {
    const int64_t bin = BinOf(distance);
    if (bin - current_ < kRing) [[likely]] {
      ListOf(bin).push_back(vertex);
    } else {
      far_.emplace(bin, vertex);
    }
  }

  // The first bin that is not empty, or kNone.
  int64_t Nearest() {
    for (int64_t bin = current_; bin < current_ + kRing; ++bin) {
      if (!ListOf(bin).empty()) return bin;
    }
    return far_.empty() ? kNone : far_.top().first;
  }

  // Makes `bin`, which is not after Nearest(), the current one.
  void AdvanceTo(int64_t bin) {
    current_ = bin;
    for (; !far_.empty() && far_.top().first - current_ < kRing; far_.pop()) {
      ListOf(far_.top().first).push_back(far_.top().second);
    }
  }

  // How many vertices the current bin holds.
  size_t waiting() { return ListOf(current_).size(); }
  // Empties the current bin into `vertices`.
  void Take(std::vector<LocalVertex>& vertices) {
    vertices.clear();
    vertices.swap(ListOf(current_));
  }

 private:
  static constexpr int64_t kRing = 512;

  std::vector<LocalVertex>& ListOf(int64_t bin) { return ring_[bin & (kRing - 1)]; }

  double scale_;
  int64_t current_ = 0;
  std::vector<std::vector<LocalVertex>> ring_;
  VertexHeap<int64_t> far_;  // By bin.
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_KERNELS_DISTANCE_BINS_H_
