#ifndef GARRAY_ARRAY_INTERNAL_BATCH_ROUNDS_H_
#define GARRAY_ARRAY_INTERNAL_BATCH_ROUNDS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/internal/lockstep.h"

namespace garray::internal {

// Takes a collective batch through rounds that all ranks make together. A round sorts the next
// indices into a bucket for each owner, until one that must travel is nearly full. So the buffers
// of senders and owners are bounded, and stay in cache.
//
// This counts slots, of which each bucket has a run. The caller has the memory that they stand for.
class BatchRounds {
 public:
  // The most indices in a bucket, if each takes `bytes` of buffers in all. It is at least 1.
  static int64_t Quota(const ArrayCore& array, int64_t bytes);

  // This rank deals with the buckets of the `near` ranks, ascending, itself. Nearness is mutual.
  BatchRounds(const ArrayCore& array, const Batch& batch, int64_t quota, std::span<const int> near);

  int64_t slots() const { return std::ssize(ends_) * bucket_slots_; }
  // The most indices that come to this rank in a round.
  int64_t most_incoming() const { return (std::ssize(ends_) - std::ssize(near_)) * quota_; }

  // Deals with the `count` slots from `first` on, whose indices belong to the near `rank`.
  using Drain = absl::FunctionRef<void(int rank, int64_t first, int64_t count)>;

  // Collective. Begins a round, or returns false if all ranks are through their lists. It calls
  // `write(slot, position, offset)` for each index, which may spoil a word after the slot, and
  // drains the near buckets that fill up.
  template <class Write>
  bool Next(Write write, Drain drain) {
    if (!more_) return false;
    Fill([&](int64_t count) { Add(count, write); }, drain);
    SwapCounts();
    return true;
  }

  // The position in the list at which the round began. It has fewer than 2^32 indices.
  int64_t first_position() const { return first_position_; }

  // Before the next round, the caller drains what is left in the near buckets.
  void DrainNear(Drain drain);

  // The round's other buckets, in memory that has an item for each slot.
  lockstep::Runs Outgoing(std::byte* items) const { return {items, sent_, bucket_starts_}; }
  // What the other ranks have for this one, end to end.
  lockstep::Runs Incoming(std::byte* items) const { return {items, received_, received_starts_}; }
  int64_t incoming_count() const { return received_starts_.back(); }

 private:
  static constexpr int64_t kSpareSlots = 8;  // After each bucket: a word, even of 1-byte items.

  // Apart from its callers, and with a copy of `write`, so that the loop keeps all in registers.
  template <class Write>
  [[gnu::noinline]] void Add(int64_t count, Write write) {
    ForEachLocation(array_.layout(), batch_, next_position_, count,
                    [write, ends = ends_.data()](int64_t position, Location at) {
                      write(ends[at.rank]++, position, at.offset);
                    });
  }

  void Fill(absl::FunctionRef<void(int64_t count)> add, Drain drain);
  void DrainOne(int rank, Drain drain);
  void SwapCounts();
  int64_t CountIn(int rank) const { return ends_[rank] - bucket_starts_[rank]; }

  const ArrayCore& array_;
  const Batch& batch_;
  int64_t quota_;
  int64_t bucket_slots_;
  std::vector<int> near_;
  std::vector<int> far_;

  // By rank.
  std::vector<int> bucket_starts_;
  std::vector<int64_t> ends_;  // Of the slots in use.
  std::vector<int> sent_;
  std::vector<int> received_;
  std::vector<int> received_starts_;

  int64_t first_position_ = 0;
  int64_t next_position_ = 0;
  bool more_ = true;  // Whether any rank has indices left.
};

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_BATCH_ROUNDS_H_
