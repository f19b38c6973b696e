#ifndef GARRAY_EXCHANGE_INTERNAL_ROUNDS_H_
#define GARRAY_EXCHANGE_INTERNAL_ROUNDS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/team/internal/collective.h"

namespace garray::internal {

// Moves long lists in rounds that all ranks make together: each fills a bucket for every rank, and
// then they swap the buckets. That costs less for each item than a Router, and allocates nothing
// large on the way. But every round involves every rank, and no item may outgrow a bucket.
class Rounds {
 public:
  // Its items lie from `begin` to `cursor`. A word may be read or written at the end of any item.
  struct Bucket {
    int64_t room() const { return end - cursor; }
    std::span<const std::byte> items() const { return {begin, cursor}; }

    // Room for an item that fits, which the caller fills at once.
    std::byte* Append(int64_t bytes) { return std::exchange(cursor, cursor + bytes); }
    // The same for data that is not sent. That lies at the far end, and grows down from Top(rank).
    std::byte* Keep(int64_t bytes) { return (end -= bytes) + kWord; }

    std::byte* cursor;
    std::byte* begin;
    std::byte* end;
  };

  // The memory that a collective should use in all, for each rank of `team`.
  static int64_t BytesPerRank(const TeamState& team);

  // `bucket_bytes` is the same on all ranks. It takes twice that for each rank, or throws.
  Rounds(const TeamState& team, int64_t bucket_bytes);
  Rounds(const Rounds&) = delete;
  Rounds& operator=(const Rounds&) = delete;
  ~Rounds();

  int64_t bucket_bytes() const { return bucket_bytes_; }
  Bucket* buckets() { return buckets_.data(); }  // By rank.
  const std::byte* Top(int rank) const { return buckets_[rank].begin + bucket_bytes_ + kWord; }
  void Empty(int rank);

  // Calls `add(first, n)` for `count` items, so few at a time that they would all fit the fullest
  // bucket. That spares a test for each. `make_room` is asked to empty one that is nearly full.
  void Fill(int64_t count, int64_t item_bytes,
            absl::FunctionRef<void(int64_t first, int64_t n)> add,
            absl::FunctionRef<void(int rank)> make_room);

  // Collective, while no Router runs. Sends each rank its bucket, except those in `stay`, and
  // calls `meanwhile`, which does not throw, while they travel. Each rank also learns this
  // one's `note`. Returns whether any has `more` for another round.
  bool Swap(std::span<const int> stay, bool more, int note, absl::FunctionRef<void()> meanwhile);
  // The same without first swapping the lengths, since each bucket has `answer_bytes` for every
  // `question_bytes` that came from its rank in the last swap of `questions`.
  void SwapAnswers(const Rounds& questions, int64_t question_bytes, int64_t answer_bytes,
                   absl::FunctionRef<void()> meanwhile);

  // What `rank` sent in the last swap.
  std::span<const std::byte> incoming(int rank) const {
    return {Inbox(rank), static_cast<size_t>(in_[rank].bytes)};
  }
  int note(int rank) const { return in_[rank].note; }

 private:
  static constexpr int64_t kWord = 8;

  // What one rank tells another before a swap.
  struct Notice {
    int bytes = 0;
    int more = 0;
    int note = 0;
  };
  struct Memory {
    std::unique_ptr<std::byte[]> data;
    int64_t bytes = 0;
  };

  // What earlier Rounds of this thread have left, since fresh memory costs page faults.
  static std::vector<Memory>& KeptMemory();

  std::byte* Inbox(int rank) const { return buckets_[rank].begin + (team_size_ * stride_); }
  void Transfer(absl::FunctionRef<void()> meanwhile);

  const TeamState& team_;
  int team_size_;
  int64_t bucket_bytes_;
  int64_t stride_;  // From one bucket to the next. The inboxes follow the buckets.
  Memory memory_;
  // By rank.
  std::vector<Bucket> buckets_;
  std::vector<Notice> out_;
  std::vector<Notice> in_;
};

}  // namespace garray::internal

#endif  // GARRAY_EXCHANGE_INTERNAL_ROUNDS_H_
