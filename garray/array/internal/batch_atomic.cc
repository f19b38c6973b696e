#include "garray/array/internal/batch_atomic.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/rma/internal/stripe_locks.h"
#include "garray/rma/internal/window.h"

namespace garray::internal {
namespace {

struct Update {
  std::byte* element;
  int64_t position;
};

// Applies `updates`. Meanwhile it prefetches one of `upcoming` for every two.
using Apply = void (*)(const Batch& batch, std::span<const Update> updates, const Update* upcoming);

template <class T, Op kOp>
void ApplyToNumbers(const Batch& batch, std::span<const Update> updates, const Update* upcoming) {
  const auto* values = static_cast<const T*>(batch.access.values);
  auto* results = static_cast<T*>(batch.access.results);
  const int64_t mask = batch.one_value ? 0 : -1;
  for (size_t step = 0; const auto [address, position] : updates) {
    PrefetchToWrite(upcoming[step++ / 2].element);
    T& element = *reinterpret_cast<T*>(address);
    const T before = element;
    element = Combine<kOp>(before, values[position & mask]);
    if (results != nullptr) results[position] = before;
  }
}

void ReplaceBytes(const Batch& batch, std::span<const Update> updates, const Update* /*upcoming*/) {
  const int64_t size = batch.value_bytes;
  auto* results = static_cast<std::byte*>(batch.access.results);
  for (const auto [element, position] : updates) {
    if (results == nullptr) {
      std::memcpy(element, batch.value(position), size);
    } else {
      std::byte* result = results + (position * size);
      std::memmove(result, batch.value(position), size);
      std::swap_ranges(result, result + size, element);
    }
  }
}

Apply FindApply(ElementType type, Op op) {
  Apply apply = ReplaceBytes;
  WithNumberType(type.kind, [&]<class T>(T /*zero*/) {
    WithOp<T>(op, [&](auto constant) { apply = ApplyToNumbers<T, constant()>; });
  });
  return apply;
}

// Sorts updates into a bin for each lock, and applies a full bin under one taking of its lock.
//
// Cache misses are the limit, so a full bin first waits in a queue while its elements are
// prefetched: half of them while the bin before it is applied, and half while more updates are
// sorted. The misses then never pause, and no lock is held during one.
class Bins {
 public:
  // `capacity` is a power of two.
  Bins(const Batch& batch, Apply apply, const StripeLocks& locks, int64_t capacity)
      : batch_(batch),
        apply_(apply),
        locks_(locks),
        capacity_(capacity),
        memory_(std::make_unique_for_overwrite<Update[]>(2 * locks.count() * capacity)),
        queue_(locks.count()) {
    for (int64_t lock = 0; lock < locks.count(); ++lock) {
      filling_.push_back(&memory_[lock * capacity]);
      queue_[lock] = {&memory_[(locks.count() + lock) * capacity], 0};
    }
  }

  static int64_t BytesPerCapacity(const StripeLocks& locks) {
    return 2 * locks.count() * static_cast<int64_t>(sizeof(Update));
  }

  void Add(std::span<std::byte* const> elements, int64_t position) {
    const StripeLocks locks = locks_;
    Update** const filling = filling_.data();
    const Update* const memory = memory_.get();
    const int64_t last = capacity_ - 1;
    for (std::byte* element : elements) {
      Update*& cursor = filling[locks.IndexOf(element)];
      *cursor = {element, position++};
      if (((++cursor - memory) & last) == 0) [[unlikely]]
        Enqueue(cursor, capacity_);
      Advance();
    }
  }

  void Finish() {
    for (Update*& cursor : filling_) {
      if (const int64_t count = (cursor - memory_.get()) & (capacity_ - 1)) Enqueue(cursor, count);
    }
    while (applied_ < queued_) Advance();
  }

 private:
  // The queue is a ring. The entries that are not in use hold the memory of the empty bins.
  std::span<Update>& Entry(int64_t number) { return queue_[number & (locks_.count() - 1)]; }

  void Enqueue(Update*& cursor, int64_t count) {
    while (queued_ - applied_ == locks_.count()) Advance();
    std::span<Update>& entry = Entry(queued_++);
    Update* const spare = entry.data();
    entry = {cursor - count, cursor};
    cursor = spare;
  }

  // Takes one step of prefetching, or goes on to the next bin.
  [[gnu::always_inline]] void Advance() {
    if (step_ < steps_) [[likely]] {
      PrefetchToWrite(upcoming_[step_++ / 2].element);
    } else if (applied_ < queued_) {
      NextBin();
    }
  }

  // Applies the bin that has been prefetched, if any, and meanwhile starts on the next.
  [[gnu::noinline]] void NextBin() {
    const bool has_prefetched_bin = applied_ < fetched_;
    std::span<const Update> next;
    if (fetched_ < queued_) {
      next = Entry(fetched_++);
      PrefetchToWrite(&locks_.For(next[0].element));
    }
    upcoming_ = next.data();
    step_ = 0;
    steps_ = 2 * next.size();
    if (!has_prefetched_bin) return;
    const std::span<const Update> bin = Entry(applied_++);
    if (steps_ >= bin.size()) step_ = bin.size();
    // A processor drops prefetches while its queue of misses is full, so the latest are repeated.
    for (const Update& update : bin.last(bin.size() / 2)) PrefetchToWrite(update.element);
    StripeLocks::Lock& lock = locks_.For(bin[0].element);
    lock.Acquire();
    apply_(batch_, bin, step_ > 0 ? upcoming_ : bin.data());
    lock.Release();
  }

  const Batch& batch_;
  Apply apply_;
  StripeLocks locks_;
  int64_t capacity_;
  std::unique_ptr<Update[]> memory_;
  std::vector<Update*> filling_;  // By lock: where its next update goes.
  std::vector<std::span<Update>> queue_;
  // How many bins have reached each stage.
  int64_t queued_ = 0;
  int64_t fetched_ = 0;
  int64_t applied_ = 0;
  // The bin that is being prefetched, at one element for every two steps.
  const Update* upcoming_ = nullptr;
  size_t step_ = 0;
  size_t steps_ = 0;
};

}  // namespace

void RunUnderLocks(const ArrayCore& array, const Batch& batch) {
  constexpr int64_t kLargestBin = 128;
  const StripeLocks& locks = array.window().locks();
  const Apply apply = FindApply(array.window().type(), batch.access.op);
  const auto for_each_stretch = [&](auto visit) {
    std::array<std::byte*, 64> elements;
    for (int64_t first = 0; first < batch.size; first += std::ssize(elements)) {
      const auto stretch =
          std::span(elements).first(std::min(std::ssize(elements), batch.size - first));
      FindElements(array, batch, first, stretch);
      visit(stretch, first);
    }
  };
  const int64_t room = array.team().options().buffer_bytes / 2 / Bins::BytesPerCapacity(locks);
  const int64_t capacity = std::min({kLargestBin, room, batch.size / locks.count()});
  if (capacity < 2) {
    for_each_stretch([&](std::span<std::byte*> elements, int64_t position) {
      for (std::byte* element : elements) PrefetchToWrite(element);
      for (std::byte* element : elements) {
        const Update update = {element, position++};
        locks.For(element).Acquire();
        apply(batch, {&update, 1}, &update);
        locks.For(element).Release();
      }
    });
    return;
  }
  Bins bins(batch, apply, locks,
            static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(capacity))));
  for_each_stretch([&](std::span<std::byte*> elements, int64_t first) {
    // The processor stops prefetching the lists by itself while so many elements miss the cache.
    const int64_t ahead = std::min(first + 256, batch.size - std::ssize(elements));
    for (int64_t i = ahead; i < ahead + std::ssize(elements); i += 8) {
      __builtin_prefetch(batch.indices + (i * array.layout().dims()));
      __builtin_prefetch(batch.value(i));
    }
    bins.Add(elements, first);
  });
  bins.Finish();
}

}  // namespace garray::internal
