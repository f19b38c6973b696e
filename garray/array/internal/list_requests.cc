#include "garray/array/internal/list_requests.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "garray/array/internal/asked_items.h"
#include "garray/array/internal/packed_offsets.h"
#include "garray/array/internal/update_records.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/served_network.h"
#include "garray/rma/internal/stripe_locks.h"
#include "garray/rma/internal/window.h"
#include "garray/serve/internal/server.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {
namespace {

// The caller holds any locks that they need.
void ApplyUpdates(ElementType type, std::byte* block, const ListHeader& header,
                  std::span<const std::byte> bytes, std::byte* results) {
  const Records records = {bytes, header.offset_bytes, static_cast<size_t>(header.value_bytes)};
  if (results == nullptr) return ApplyWithOp(type, header.op, header.run, block, records);
  const Combiner combine(type, header.op);
  ForEachRecord(block, records, type.size, [&](std::byte* element, const std::byte* value) {
    std::memcpy(results, element, type.size);
    results += type.size;
    combine(element, value, 1);
  });
}

}  // namespace

bool FitsListRequest(const Window& window, int64_t bytes) {
  return 2 * (PackedOffsets::kWordBytes + bytes) + int64_t{sizeof(ListHeader)} <=
         window.served()->longest_payload();
}

void ApplyList(const Window& window, int rank, const ListHeader& header,
               std::span<const std::byte> records, std::byte* results) {
  constexpr int64_t kLeastForWholeBlock = 32;
  std::byte* const block = window.Direct(rank);
  const ElementType type = window.type();
  const int64_t item_bytes = header.run * type.size;
  const PackedOffsets offsets(header.offset_bytes);
  const int64_t count = std::ssize(records) / header.record_bytes();
  if (header.kind == Access::Kind::kGet) {
    CopyAskedItems(block, type.size, item_bytes, offsets, records,
                   [results](int64_t i, auto size) { return results + (i * size); });
  } else if (header.kind == Access::Kind::kPut) {
    ApplyUpdates(type, block, header, records, nullptr);
  } else if (count >= kLeastForWholeBlock) {
    const StripeLocks::Guard guard(window.locks(), block, block + window.DirectBytes(rank) - 1);
    ApplyUpdates(type, block, header, records, results);
  } else {
    for (int64_t i = 0; i < count; ++i) {
      const auto record = records.subspan(i * header.record_bytes(), header.record_bytes());
      const std::byte* const item = block + (offsets.Read(record.data()) * type.size);
      const StripeLocks::Guard guard(window.locks(), item, item + item_bytes - type.size);
      ApplyUpdates(type, block, header, record,
                   results == nullptr ? nullptr : results + (i * item_bytes));
    }
  }
}

bool AnswerListRequest(const Window& window, IncomingRequest& request) {
  const auto header = LoadBytes<ListHeader>(request.payload().data());
  const std::span<const std::byte> records = request.payload().subspan(sizeof(header));
  const int64_t count = std::ssize(records) / header.record_bytes();
  ApplyList(window, window.team().rank(), header, records,
            header.fetches() ? request.Reply(count * header.run * window.type().size) : nullptr);
  return true;
}

}  // namespace garray::internal
