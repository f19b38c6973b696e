#ifndef GARRAY_EXCHANGE_INTERNAL_INQUIRY_H_
#define GARRAY_EXCHANGE_INTERNAL_INQUIRY_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/base/internal/element.h"
#include "garray/exchange/internal/rounds.h"

namespace garray::internal {

// A collective in which each rank puts a list of questions to their owners, and gets the answers.
//
// A rank sorts its questions into buckets until one for another node is full. The ranks then swap
// the questions, and swap answers until all are answered. Answers keep the order of the questions,
// so their positions in the list need not travel: they stay behind, at the far end of each bucket.
class Inquiry {
  using Position = uint32_t;
  static constexpr int64_t kPositionBytes = sizeof(Position);

 public:
  // Whole questions or whole answers, end to end.
  using Messages = std::span<const std::byte>;

  // The positions in the list of some questions to one owner.
  struct Positions {
    int64_t operator[](int64_t i) const {
      return first + LoadBytes<Position>(top - ((i + 1) * kPositionBytes));
    }

    const std::byte* top;  // They are stored downwards from here,
    int64_t first;         // and counted from this.
  };

  // The usual lengths, in bytes, of a question and of an answer. If `fixed`, there are no others.
  struct Lengths {
    int64_t question;
    int64_t answer;
    bool fixed;
  };

  // What the caller does at each stage. None of them communicates.
  struct Stages {
    // Calls Ask for the `count` positions from `first` on, or for some of them.
    absl::FunctionRef<void(int64_t first, int64_t count)> ask;
    // At an owner: answers the first of `questions` and as many more as fit the bucket, which is
    // empty. Returns the length in bytes of those questions.
    absl::FunctionRef<size_t(Messages questions, Rounds::Bucket& answers)> answer;
    // At the asker: stores `answers` as the results at `positions`. Returns how many there were.
    absl::FunctionRef<int64_t(Messages answers, Positions positions)> store;
    // In place of those two if `owner` is on the asker's node: reads the owner's memory directly.
    absl::FunctionRef<void(int owner, Messages questions, Positions positions)> read_on_node;
  };

  // `lengths` is the same on all ranks. Takes all the memory that it needs, or throws.
  Inquiry(TeamState& team, Lengths lengths);

  // What fits a bucket. The caller finds another way for anything longer.
  int64_t longest_question() const { return questions_.bucket_bytes() - kPositionBytes; }
  int64_t longest_answer() const { return answers_.bucket_bytes(); }

  // Collective, just after an agreement, for a list of `count` positions. If a stage throws, this
  // rank still takes part in every round, and returns that error for the caller to agree on.
  absl::Status Run(int64_t count, const Stages& stages);

  // Room for a question, as from Bucket::Append. Ends the round first, if need be.
  [[gnu::always_inline]] std::byte* Ask(int owner, int64_t position, int64_t bytes) {
    Rounds::Bucket& bucket = buckets()[owner];
    if (bucket.room() < bytes + kPositionBytes) [[unlikely]]
      MakeRoom(owner);
    return AskIn(bucket, position, bytes);
  }
  // The same, faster, for fixed lengths: `ask` is then called only for as many as are sure to fit.
  [[gnu::always_inline]] static std::byte* AskIn(Rounds::Bucket& bucket, int64_t position,
                                                 int64_t bytes) {
    std::byte* const room = bucket.Append(bytes);
    const auto low_bits = static_cast<Position>(position);
    std::memcpy(bucket.Keep(kPositionBytes), &low_bits, kPositionBytes);
    return room;
  }
  Rounds::Bucket* buckets() { return questions_.buckets(); }  // By owner.

 private:
  Inquiry(TeamState& team, Lengths lengths, int64_t per_bucket);

  void MakeRoom(int owner);
  void ReadOnNode(int owner);
  // Collective. Returns whether any rank has `more` to ask.
  bool RunRound(bool more);
  Positions PositionsOf(int owner, int64_t skipped) const;
  // Calls `stage`, unless one has failed.
  void Try(absl::FunctionRef<void()> stage);

  TeamState& team_;
  Lengths lengths_;
  Rounds questions_;
  Rounds answers_;
  const Stages* stages_ = nullptr;
  int64_t first_ =
      0;  // Of this part of the list: a multiple of 2^32, to which a Position is added.
  absl::Status error_;
};

}  // namespace garray::internal

#endif  // GARRAY_EXCHANGE_INTERNAL_INQUIRY_H_
