#include "garray/array/internal/batch_served.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "garray/array/internal/array_core.h"
#include "garray/array/internal/asked_items.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/list_requests.h"
#include "garray/array/internal/packed_offsets.h"
#include "garray/array/internal/update_records.h"
#include "garray/base/internal/memory.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/served_network.h"
#include "garray/rma/internal/window.h"
#include "garray/serve/internal/client.h"
#include "garray/serve/internal/frame.h"
#include "garray/team/internal/responder.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

// Copies `items`, which have no gaps, to the results at `positions`.
struct ResultPlaces {
  void Store(const int64_t* positions, Bytes items) const {
    WithSize(item_bytes, [=, results = results, pitch = pitch](auto size) {
      for (int64_t i = 0; i < std::ssize(items) / size; ++i) {
        std::memcpy(results + (positions[i] * pitch), &items[i * size], size);
      }
    });
  }

  std::byte* results;
  int64_t item_bytes;
  int64_t pitch;
};

// A list request in the making for each owner.
class ListFrames {
 public:
  // Where an owner's next record goes, and the position of its result.
  struct Cursor {
    std::byte* at = nullptr;
    std::byte* end = nullptr;
    int64_t* position = nullptr;
  };

  ListFrames(const ArrayCore& array, const Batch& batch, const ListHeader& header)
      : window_(array.window()),
        served_(*window_.served()),
        batch_(batch),
        header_(header),
        places_{static_cast<std::byte*>(batch.access.results), header.run * array.type().size,
                batch.pitch(array.type().size)},
        cursors_(array.team().size()),
        frames_(array.team().size()) {
    const int64_t room = served_.longest_payload() - int64_t{sizeof(header)};
    capacity_ = room / header.record_bytes();
    if (header.fetches()) {
      capacity_ =
          std::min(capacity_, room / std::max<int64_t>(places_.item_bytes, sizeof(int64_t)));
    }
  }

  Cursor* cursors() { return cursors_.data(); }

  // Passes on the owner's records, if it has any, and starts anew.
  [[gnu::noinline]] void MakeRoom(int rank) {
    if (frames_[rank].records) {
      PassOn(rank, /*more=*/true);
      DrainRequests();  // The others may be sending lists too.
    }
    Frames& frames = frames_[rank];
    if (!frames.records) frames.records = served_.client().frames().Take();
    if (!frames.positions && header_.fetches()) frames.positions = served_.client().frames().Take();
    std::memcpy(frames.records.next_payload(), &header_, sizeof(header_));
    std::byte* const first = frames.records.next_payload() + sizeof(header_);
    cursors_[rank] = {first, first + (capacity_ * header_.record_bytes()),
                      reinterpret_cast<int64_t*>(frames.positions.data())};
  }

  // Other nodes come first, so that their requests travel during the work on this one.
  void Finish(std::vector<int>& targets) {
    for (const bool on_node : {false, true}) {
      for (int rank = 0; rank < std::ssize(frames_); ++rank) {
        if (frames_[rank].records && (window_.Direct(rank) != nullptr) == on_node) {
          PassOn(rank, /*more=*/false);
          if (!on_node) targets.push_back(rank);
        }
      }
    }
  }

 private:
  struct Frames {
    Frame records;
    Frame positions;  // Only its memory is used.
  };

  void PassOn(int rank, bool more) {
    Frames& frames = frames_[rank];
    const Bytes records(frames.records.next_payload() + sizeof(header_), cursors_[rank].at);
    const int64_t result_bytes = std::ssize(records) / header_.record_bytes() * places_.item_bytes;
    const auto* const positions = reinterpret_cast<const int64_t*>(frames.positions.data());
    if (window_.Direct(rank) != nullptr) return ApplyOnNode(rank, records, positions, result_bytes);
    Receiver receiver;
    if (header_.fetches()) {
      receiver = [places = places_, positions, kept = std::move(frames.positions)](Bytes reply) {
        places.Store(positions, reply);
      };
    }
    const Address owner = served_.AddressOf(rank, kListVerb);
    const MpiLock lock;
    Client& client = served_.client();
    client.Post(owner, std::move(frames.records), int64_t{sizeof(header_)} + std::ssize(records),
                result_bytes, std::move(receiver), more);
    served_.Track(rank, header_.fetches(), window_.RequestIdFor(batch_.request));
    if (!more) client.Push(owner.rank, client.mark(owner.rank));
  }

  void ApplyOnNode(int rank, Bytes records, const int64_t* positions, int64_t result_bytes) const {
    if (header_.kind == Access::Kind::kGet) {
      CopyAskedItems(window_.Direct(rank), window_.type().size, places_.item_bytes,
                     PackedOffsets(header_.offset_bytes), records,
                     [places = places_, positions](int64_t i, auto /*size*/) {
                       return places.results + (positions[i] * places.pitch);
                     });
    } else if (header_.fetches()) {
      const Frame items = served_.client().frames().Take();
      ApplyList(window_, rank, header_, records, items.data());
      places_.Store(positions, Bytes(items.data(), result_bytes));
    } else {
      ApplyList(window_, rank, header_, records, nullptr);
    }
  }

  const Window& window_;
  ServedNetwork& served_;
  const Batch& batch_;
  ListHeader header_;
  ResultPlaces places_;
  int64_t capacity_;  // In records.
  // By rank.
  std::vector<Cursor> cursors_;
  std::vector<Frames> frames_;
};

}  // namespace

void RunServed(const ArrayCore& array, const Batch& batch, std::vector<int>& targets) {
  if (batch.size == 0) return;
  const Access::Kind kind = batch.access.kind;
  const int64_t offset_bytes = OffsetBytesFor(array, batch);
  int64_t value_bytes = kind == Access::Kind::kGet ? 0 : batch.value_bytes;
  if (batch.access.results == nullptr && batch.strip == nullptr && IsNarrowable(array.type())) {
    value_bytes = NarrowestBytes(batch);
  }
  ListFrames lists(array, batch,
                   {batch.run(), static_cast<int32_t>(value_bytes),
                    static_cast<uint8_t>(offset_bytes), kind, batch.access.op});
  const auto append = [&lists, cursors = lists.cursors()](int64_t /*position*/, int rank,
                                                          int64_t bytes) {
    ListFrames::Cursor& cursor = cursors[rank];
    if (cursor.at == cursor.end) [[unlikely]]
      lists.MakeRoom(rank);
    return std::exchange(cursor.at, cursor.at + bytes);
  };
  const auto ask = [append, cursors = lists.cursors()](int64_t position, int rank, int64_t bytes) {
    std::byte* const record = append(position, rank, bytes);
    *cursors[rank].position++ = position;
    return record;
  };
  if (kind == Access::Kind::kGet) {
    ForEachLocation(array.layout(), batch, 0, batch.size, [=](int64_t position, Location at) {
      PackedOffsets::Write(ask(position, at.rank, offset_bytes), at.offset);
    });
  } else if (kind == Access::Kind::kGetAccumulate) {
    WriteUpdates(array.layout(), batch, 0, batch.size, offset_bytes, value_bytes, ask);
  } else {
    WriteUpdates(array.layout(), batch, 0, batch.size, offset_bytes, value_bytes, append);
  }
  lists.Finish(targets);
}

}  // namespace garray::internal
