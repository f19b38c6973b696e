// The request that carries part of an index list on the served transport, and how it is applied.
#ifndef GARRAY_ARRAY_INTERNAL_LIST_REQUESTS_H_
#define GARRAY_ARRAY_INTERNAL_LIST_REQUESTS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "garray/base/op.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/served_requests.h"
#include "garray/rma/internal/window.h"

namespace garray::internal {

// Its payload is a ListHeader and Records, which for a get are offsets alone. Its reply is the
// items from before, for a get or a fetching update.
inline constexpr int kListVerb = kFirstObjectVerb;

struct ListHeader {
  int64_t record_bytes() const { return offset_bytes + value_bytes; }
  bool fetches() const {
    return kind == Access::Kind::kGet || kind == Access::Kind::kGetAccumulate;
  }

  int64_t run;  // The elements of an item.
  int32_t value_bytes;
  uint8_t offset_bytes;
  Access::Kind kind;
  Op op;
};

// Whether items of so many `bytes` are short enough to go in lists.
bool FitsListRequest(const Window& window, int64_t bytes);

// Applies `records` to the block of `rank`, which is on this node. Any `results` get no gaps.
void ApplyList(const Window& window, int rank, const ListHeader& header,
               std::span<const std::byte> records, std::byte* results);

// A Window::Answer.
bool AnswerListRequest(const Window& window, IncomingRequest& request);

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_LIST_REQUESTS_H_
