#include "garray/array/internal/batch_network.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/numbering.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/memory.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"

namespace garray::internal {
namespace {

// One part of a batch, sorted by owner.
class Buckets {
 public:
  Buckets(const ArrayCore& array, const Batch& batch, int64_t part_size)
      : array_(array),
        batch_(batch),
        size_(batch.run() * array.window().type().size),
        even_share_(std::min(part_size, batch.size) / array.team().size()),
        merge_(array.window().type(), batch.access.op) {}

  void Add(int64_t position) {
    const Location location = LocateAt(array_.layout(), batch_, position);
    const auto [owner, is_new_owner] = owners_.Add(location.rank);
    if (is_new_owner) buckets_.push_back({.rank = location.rank});
    Bucket& bucket = buckets_[owner];
    if (batch_.access.results != nullptr) {
      bucket.positions.push_back(position);
      bucket.fetched.push_back(location.offset);
      return;
    }
    if (is_new_owner) bucket.written.Reserve(even_share_);
    // MPI forbids a write whose target type names an element twice.
    const auto [number, is_new] = bucket.written.Add(location.offset);
    const std::byte* value = batch_.value(position);
    if (!is_new) return merge_(&bucket.data[number * size_], value, batch_.run());
    bucket.data.insert(bucket.data.end(), value, value + size_);
  }

  // Moves what was added, and completes it.
  void Transfer() {
    Window& window = array_.window();
    std::vector<int> targets;
    for (Bucket& bucket : buckets_) {
      targets.push_back(bucket.rank);
      Start(window, bucket);
    }
    window.Flush(targets);
    auto* results = static_cast<std::byte*>(batch_.access.results);
    WithSize(size_, [&, pitch = batch_.pitch(size_)](auto size) {
      for (const Bucket& bucket : buckets_) {
        for (size_t i = 0; i < bucket.positions.size(); ++i) {
          std::memcpy(results + (bucket.positions[i] * pitch), &bucket.data[i * size], size);
        }
      }
    });
    buckets_.clear();
    owners_ = {};
  }

 private:
  struct Bucket {
    int rank;
    std::vector<std::byte> data;  // The values, or room for the results.
    // In a batch with results: the offsets, and the positions of their results.
    std::vector<int64_t> fetched;
    std::vector<int64_t> positions;
    Numbering written;  // In any other: the distinct offsets.
  };

  void Start(Window& window, Bucket& bucket) const {
    Access access = batch_.access;
    const int rank = bucket.rank;
    const std::vector<int64_t>& offsets =
        access.results != nullptr ? bucket.fetched : bucket.written.keys();
    bucket.data.resize(offsets.size() * size_);
    if (access.kind != Access::Kind::kGetAccumulate) {
      if (access.results != nullptr) {
        access.results = bucket.data.data();
      } else {
        access.values = bucket.data.data();
      }
      window.StartIndexed(access, rank, offsets, batch_.run());
      return;
    }
    // Each sees the one before, since MPI keeps the order of one rank's atomics.
    for (size_t i = 0; i < offsets.size(); ++i) {
      access.values = batch_.value(bucket.positions[i]);
      access.results = &bucket.data[i * size_];
      window.Start(access, Patch(rank, offsets[i]));
    }
  }

  const ArrayCore& array_;
  const Batch& batch_;
  int64_t size_;        // Of an item.
  int64_t even_share_;  // What each rank would get of a part, if all got the same.
  Combiner merge_;
  Numbering owners_;
  std::vector<Bucket> buckets_;  // By the number of their owner.
};

}  // namespace

absl::Status RunOverNetwork(const ArrayCore& array, const Batch& batch) {
  // Each index takes a value, an offset and a table entry, in containers that may be half empty.
  const int64_t bytes_each = 2 * ((batch.run() * array.window().type().size) + 32);
  const int64_t part_size =
      std::clamp<int64_t>(array.team().options().buffer_bytes / 2 / bytes_each, 1, 1 << 15);
  Buckets buckets(array, batch, part_size);
  absl::Status status = CatchOutOfMemory([&] {
    for (int64_t first = 0; first < batch.size; first += part_size) {
      const int64_t count = std::min(part_size, batch.size - first);
      if (batch.access.atomic()) {
        for (int64_t i = 0; i < count; ++i) buckets.Add(first + i);
      } else {
        CopyOnNode(array, batch, first, count, [&](int64_t position) { buckets.Add(position); });
      }
      buckets.Transfer();
    }
  });
  if (!status.ok()) array.window().FlushAll();  // Transfers may still borrow the buckets.
  return status;
}

}  // namespace garray::internal
