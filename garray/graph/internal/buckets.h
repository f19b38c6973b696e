#ifndef GARRAY_GRAPH_INTERNAL_BUCKETS_H_
#define GARRAY_GRAPH_INTERNAL_BUCKETS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <queue>
#include <utility>
#include <vector>

#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

// Vertices by distance, in buckets of width `delta`. The nearest are a ring of lists; a heap holds
// the rest, so that memory does not depend on the weights.
class Buckets {
 public:
  static constexpr int64_t kNone = std::numeric_limits<int64_t>::max();

  explicit Buckets(double delta)
      : scale_(1 / std::max(delta, std::numeric_limits<double>::min())), ring_(kRing) {}

  int64_t BucketOf(double distance) const {
    return static_cast<int64_t>(std::min(distance * scale_, 0x1p62));
  }

  // `distance` is not before the current bucket.
  void Add(Slot vertex, double distance) {
    const int64_t bucket = BucketOf(distance);
    if (bucket - current_ < kRing) [[likely]] {
      ListOf(bucket).push_back(vertex);
    } else {
      far_.emplace(bucket, vertex);
    }
  }

  // The first bucket that is not empty, or kNone.
  int64_t Nearest() {
    for (int64_t bucket = current_; bucket < current_ + kRing; ++bucket) {
      if (!ListOf(bucket).empty()) return bucket;
    }
    return far_.empty() ? kNone : far_.top().first;
  }

  // Makes `bucket`, which is not after Nearest(), the current one.
  void AdvanceTo(int64_t bucket) {
    current_ = bucket;
    for (; !far_.empty() && far_.top().first - current_ < kRing; far_.pop()) {
      ListOf(far_.top().first).push_back(far_.top().second);
    }
  }

  // How many vertices the current bucket holds.
  size_t waiting() { return ListOf(current_).size(); }
  // Empties the current bucket into `vertices`.
  void Take(std::vector<Slot>& vertices) {
    vertices.clear();
    vertices.swap(ListOf(current_));
  }

 private:
  static constexpr int64_t kRing = 512;
  using Far = std::pair<int64_t, Slot>;

  std::vector<Slot>& ListOf(int64_t bucket) { return ring_[bucket & (kRing - 1)]; }

  double scale_;
  int64_t current_ = 0;
  std::vector<std::vector<Slot>> ring_;
  std::priority_queue<Far, std::vector<Far>, std::greater<>> far_;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_BUCKETS_H_
