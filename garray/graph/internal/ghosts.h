// Copies values, held by slot, from own vertices to their ghosts: pack, make a round, unpack.
#ifndef GARRAY_GRAPH_INTERNAL_GHOSTS_H_
#define GARRAY_GRAPH_INTERNAL_GHOSTS_H_

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

template <class T>
void PackShown(const Part& part, std::span<const T> values, NeighborExchange<T>& exchange) {
  const T* own = values.data() + part.first_slot;
  for (size_t i = 0; i < part.peers.size(); ++i) {
    std::vector<T>& outbox = exchange.outbox(i);
    outbox.resize(part.peers[i].shown.size());
    std::ranges::transform(part.peers[i].shown, outbox.begin(),
                           [own](Slot offset) { return own[offset]; });
  }
}

template <class T>
void UnpackGhosts(const Part& part, const NeighborExchange<T>& exchange, std::span<T> values) {
  for (size_t i = 0; i < part.peers.size(); ++i) {
    std::ranges::copy(exchange.inbox(i), values.begin() + part.peers[i].first_ghost);
  }
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_GHOSTS_H_
