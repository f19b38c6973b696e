#ifndef GARRAY_RMA_INTERNAL_REMOTE_ELEMENT_H_
#define GARRAY_RMA_INTERNAL_REMOTE_ELEMENT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "garray/rma/internal/served_network.h"
#include "garray/serve/internal/round_trip.h"

namespace garray::internal {

// Follows an element of another node for a wait, without polling the network: its owner answers
// once the element differs from the value that was last seen.
class RemoteElement {
 public:
  // It borrows `seen`, which holds that value.
  RemoteElement(const ServedNetwork& network, int rank, int64_t offset, std::span<std::byte> seen)
      : network_(network), rank_(rank), offset_(offset), seen_(seen) {}
  RemoteElement(const RemoteElement&) = delete;
  RemoteElement& operator=(const RemoteElement&) = delete;
  ~RemoteElement();

  // Returns whether it has put a new value in `seen`.
  bool Refresh();

 private:
  const ServedNetwork& network_;
  int rank_;
  int64_t offset_;
  std::span<std::byte> seen_;
  std::optional<RoundTrip> call_;
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_REMOTE_ELEMENT_H_
