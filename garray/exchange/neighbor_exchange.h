#ifndef GARRAY_EXCHANGE_NEIGHBOR_EXCHANGE_H_
#define GARRAY_EXCHANGE_NEIGHBOR_EXCHANGE_H_

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/log.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/internal/channel.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray {

// Rounds of messages among a fixed set of neighbours, for an algorithm with thousands of steps. A
// round costs one MPI message to each neighbour, where an Exchange costs three collectives.
//
//   for (bool more = true; more;) {
//     ... exchange.outbox(i).push_back(message); ...
//     GARRAY_ASSIGN_OR_RETURN(more, exchange.CollectiveRound(found_work, std::logical_or<>()));
//     for (const Message& message : exchange.inbox(i)) ...
//   }
//
// Unlike an Exchange, it holds a round's messages in memory, and completes no operation on an
// array. A round fails if a neighbour has destroyed its own or returned early, or if a rank has 2
// GiB or more for one neighbour; then all later rounds fail too.
template <class Message>
class NeighborExchange {
  static_assert(
      (std::is_trivially_copyable_v<Message> || internal::kPortable<Message>) &&
          !std::same_as<Message, bool> && alignof(Message) <= alignof(std::max_align_t),
      "a message is trivially copyable or a std::pair of such, not bool, and not over-aligned");

 public:
  // Collective. Two ranks are neighbours if either names the other.
  static absl::StatusOr<NeighborExchange> Create(const Team& team, std::span<const int> neighbors) {
    const std::string operation =
        "NeighborExchange::Create for " + kElementType<Message>.ToString();
    GARRAY_ASSIGN_OR_RETURN(std::vector<int> mutual,
                            internal::MutualNeighbors(team, operation, neighbors));
    GARRAY_ASSIGN_OR_RETURN(const bool complete,
                            team.AllReduce(std::ssize(mutual) == team.size() - 1, Op::kAnd));
    std::vector<internal::Channel::Peer> peers;
    peers.reserve(mutual.size());
    for (const int rank : mutual) peers.push_back({rank, kAnySize, kAnySize});
    GARRAY_ASSIGN_OR_RETURN(
        auto channel,
        internal::Channel::Create(team, peers, {.call = "a round of a NeighborExchange"}));
    return NeighborExchange(team, std::move(mutual), complete, std::move(channel));
  }

  NeighborExchange(NeighborExchange&&) noexcept = default;
  NeighborExchange& operator=(NeighborExchange&&) noexcept = default;

  // Ascending, and without this rank. A `position` is an index into them; any other ends the job.
  std::span<const int> neighbors() const { return neighbors_; }

  // The messages for a neighbour. A round sends and clears them.
  std::vector<Message>& outbox(size_t position) { return outboxes_[Checked(position)]; }
  // The messages from a neighbour in the last round, valid until the next.
  std::span<const Message> inbox(size_t position) const { return inboxes_[Checked(position)]; }

  // Sends every outbox, and waits for every inbox. Neighbours make the same number of rounds.
  absl::Status Round() {
    GARRAY_RETURN_IF_ERROR(Start({}));
    return Wait(0);
  }

  // Collective: a round, and Team::AllReduce(value, combine) in the same step. If all ranks are
  // neighbours, the values travel with the messages.
  template <class T, class Function>
    requires std::is_trivially_copyable_v<T>
  absl::StatusOr<T> CollectiveRound(T value, Function function) {
    auto&& combine = internal::CheckedCombiner<T>(function);
    if (absl::Status started = Start(std::as_bytes(std::span(&value, 1))); !started.ok()) {
      // The others are in the reduction below, and learn the cause there.
      return complete_ ? started
                       : internal::Agree(internal::StateOf(team_), "Team::AllReduce", {}, started);
    }
    if (!complete_) {
      absl::StatusOr<T> result = team_.AllReduce(value, combine);
      if (!result.ok()) return Fail(result.status());
      GARRAY_RETURN_IF_ERROR(Wait(sizeof(T)));
      return result;
    }
    GARRAY_RETURN_IF_ERROR(Wait(sizeof(T)));
    const auto of = [&](int rank) {
      if (rank == team_.rank()) return value;
      const size_t position = rank - (rank > team_.rank() ? 1 : 0);
      return internal::LoadBytes<T>(inboxes_[position].data() + inboxes_[position].size());
    };
    T result = of(0);
    for (int rank = 1; rank < team_.size(); ++rank) result = combine(result, of(rank));
    return result;
  }

 private:
  static constexpr int64_t kAnySize = internal::Channel::kAnySize;
  using ValueBytes = uint32_t;

  NeighborExchange(Team team, std::vector<int> neighbors, bool complete, internal::Channel channel)
      : team_(std::move(team)),
        neighbors_(std::move(neighbors)),
        complete_(complete),
        channel_(std::move(channel)),
        outboxes_(neighbors_.size()),
        inboxes_(neighbors_.size()) {}

  size_t Checked(size_t position) const {
    if (position >= neighbors_.size()) [[unlikely]]
      RefusePosition(position);
    return position;
  }
  [[noreturn, gnu::cold, gnu::noinline]] void RefusePosition(size_t position) const {
    internal::Fatal(
        Blame(absl::OutOfRangeError(absl::StrCat(
                  "position ", static_cast<int64_t>(position), " is outside its ",
                  neighbors_.size(), " neighbours: pass an index into neighbors(), not a rank")))
            .message());
  }

  absl::Status Blame(const absl::Status& status) const {
    return internal::Blame(internal::StateOf(team_), "NeighborExchange", status);
  }
  absl::Status Fail(const absl::Status& error) {
    channel_.Fail(error);
    return error;
  }

  // On the wire: the messages, the value, and the value's size.
  absl::Status Start(std::span<const std::byte> value) {
    std::ranges::fill(inboxes_, std::span<const Message>());
    GARRAY_RETURN_IF_ERROR(Blame(channel_.CheckIdle()));
    const auto value_bytes = static_cast<ValueBytes>(value.size());
    for (size_t i = 0; i < neighbors_.size(); ++i) {
      const auto messages = std::as_bytes(std::span(outboxes_[i]));
      const auto bytes = static_cast<int64_t>(messages.size() + value.size() + sizeof(ValueBytes));
      if (bytes > std::numeric_limits<int>::max()) {
        return Blame(Fail(absl::InvalidArgumentError(
            absl::StrCat("a round has ", internal::FormatBytes(bytes), " for rank ", neighbors_[i],
                         ", and the limit is 2 GiB"))));
      }
      std::byte* at = channel_.Resize(i, bytes);
      if (at == nullptr) {
        return Blame(Fail(absl::ResourceExhaustedError(absl::StrCat(
            "out of memory for ", internal::FormatBytes(bytes), " to rank ", neighbors_[i]))));
      }
      at = internal::CopyBytes(messages, at);
      std::memcpy(internal::CopyBytes(value, at), &value_bytes, sizeof(value_bytes));
      outboxes_[i].clear();
    }
    return Blame(channel_.Start());
  }

  absl::Status Wait(size_t value_bytes) {
    GARRAY_RETURN_IF_ERROR(Blame(channel_.Wait()));
    for (size_t i = 0; i < neighbors_.size(); ++i) {
      const std::byte* data = channel_.incoming(i);
      const size_t bytes = channel_.incoming_bytes(i) - sizeof(ValueBytes);
      if (internal::LoadBytes<ValueBytes>(data + bytes) != value_bytes) {
        return Blame(Fail(absl::FailedPreconditionError(
            absl::StrCat("rank ", neighbors_[i], " passed another kind of value to this round"))));
      }
      inboxes_[i] = {reinterpret_cast<const Message*>(data),
                     (bytes - value_bytes) / sizeof(Message)};
    }
    return absl::OkStatus();
  }

  Team team_;
  std::vector<int> neighbors_;
  bool complete_;  // Every rank is every other's neighbour.
  internal::Channel channel_;
  std::vector<std::vector<Message>> outboxes_;
  std::vector<std::span<const Message>> inboxes_;
};

}  // namespace garray

#endif  // GARRAY_EXCHANGE_NEIGHBOR_EXCHANGE_H_
