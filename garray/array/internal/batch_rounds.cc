#include "garray/array/internal/batch_rounds.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/base/internal/memory.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/team.h"

namespace garray::internal {

int64_t BatchRounds::Quota(const ArrayCore& array, int64_t bytes) {
  // A round of a few MiB stays in cache, and is long enough to hide the latency of its messages.
  constexpr int64_t kRoundBytes = 3 << 20;
  constexpr int64_t kLeastBytesPerRank = 256 << 10;
  constexpr int64_t kMostBytes = 1 << 30;  // So that an int can number the slots.
  const int ranks = array.team().size();
  const int64_t total = std::min({std::max(kRoundBytes, kLeastBytesPerRank * ranks),
                                  array.team().options().buffer_bytes, kMostBytes});
  return std::max<int64_t>(total / ranks / bytes, 1);
}

BatchRounds::BatchRounds(const ArrayCore& array, const Batch& batch, int64_t quota,
                         std::span<const int> near)
    : array_(array),
      batch_(batch),
      quota_(quota),
      bucket_slots_(std::min(quota, batch.size) + kSpareSlots),
      near_(near.begin(), near.end()),
      sent_(array.team().size()),
      received_(array.team().size()) {
  for (int rank = 0; rank < array.team().size(); ++rank) {
    if (!std::ranges::binary_search(near, rank)) far_.push_back(rank);
    bucket_starts_.push_back(static_cast<int>(rank * bucket_slots_));
    ends_.push_back(bucket_starts_.back());
  }
}

void BatchRounds::Fill(absl::FunctionRef<void(int64_t count)> add, Drain drain) {
  for (const int rank : far_) ends_[rank] = bucket_starts_[rank];
  first_position_ = next_position_;
  const int64_t end =
      std::min(batch_.size, first_position_ + int64_t{std::numeric_limits<uint32_t>::max()});
  const int64_t least_step = DivideUp(quota_, 8);
  while (next_position_ < end) {
    // A step fits even if all its indices go to the fullest bucket.
    int64_t step = quota_;
    for (const int rank : far_) step = std::min(step, quota_ - CountIn(rank));
    if (step < least_step) return;
    for (const int rank : near_) {
      if (quota_ - CountIn(rank) < least_step) DrainOne(rank, drain);
      step = std::min(step, quota_ - CountIn(rank));
    }
    step = std::min(step, end - next_position_);
    add(step);
    next_position_ += step;
  }
}

void BatchRounds::DrainOne(int rank, Drain drain) {
  drain(rank, bucket_starts_[rank], CountIn(rank));
  ends_[rank] = bucket_starts_[rank];
}

void BatchRounds::DrainNear(Drain drain) {
  for (const int rank : near_) DrainOne(rank, drain);
}

void BatchRounds::SwapCounts() {
  for (const int rank : far_) sent_[rank] = static_cast<int>(CountIn(rank));
  std::vector<int> news;  // For each rank: its count, and whether this rank has indices left.
  for (const int count : sent_)
    news.insert(news.end(), {count, next_position_ < batch_.size ? 1 : 0});
  news = lockstep::SwapEqualShares(StateOf(array_.team()), news);
  more_ = false;
  for (size_t rank = 0; rank < received_.size(); ++rank) {
    received_[rank] = news[2 * rank];
    more_ |= news[(2 * rank) + 1] != 0;
  }
  received_starts_ = lockstep::Starts(received_);
}

}  // namespace garray::internal
