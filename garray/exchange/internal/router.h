#ifndef GARRAY_EXCHANGE_INTERNAL_ROUTER_H_
#define GARRAY_EXCHANGE_INTERNAL_ROUTER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/team/internal/collective.h"

namespace garray::internal {

class Lane;
class Phase;

// The untyped core of every exchange: it takes a message for any rank, and picks its lane.
//
// A small team has one lane, to all ranks. A large one has two: to a gateway on each other node,
// and within the node. So the path between two ranks is fixed, and their messages keep their order.
class Router {
 public:
  // Whole messages in their order. `source` is their sender, unless they are anonymous.
  using Deliver = absl::FunctionRef<void(int source, std::span<const std::byte> bytes)>;
  using Produce = absl::FunctionRef<absl::Status(Router&)>;
  using Answer =
      absl::FunctionRef<void(int source, std::span<const std::byte> questions, Router& replies)>;

  struct Options {
    // Lets a gateway pass on the messages of many ranks as one delivery.
    bool anonymous = false;
    // If set, `deliver` may append too, and so much of that may wait for room.
    std::optional<int64_t> queue_bytes = {};
  };

  // The free part of the buffer that is being filled for a peer.
  struct Bucket {
    std::byte* cursor = nullptr;
    std::byte* end = nullptr;
  };

  // Just under what Open MPI sends over TCP without a handshake.
  static constexpr int64_t kLargestBuffer = 60 << 10;

  // Collective: one exchange, within TeamOptions::buffer_bytes. The ranks have just agreed, so no
  // message of an earlier one is still on its way. Returns the first error of `produce`, Refuse or
  // an exception.
  static absl::Status Run(TeamState& team, absl::string_view operation, const Options& options,
                          Produce produce, Deliver deliver);
  // The same with questions, which `answer` gets, and anonymous replies, which `store` gets.
  static absl::Status Ask(TeamState& team, absl::string_view operation, Produce ask, Answer answer,
                          Deliver store);

  // Whether the exchanges of `team` have two lanes.
  static bool Routes(const TeamState& team);
  // The longest message of any kind within `budget`.
  static int64_t LongestMessage(int64_t budget);
  // Returns InvalidArgument if a message of `bytes` is longer.
  static absl::Status CheckFits(int64_t bytes, int64_t budget);

  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  int ranks() const { return ranks_; }

  // Room for a message, which the caller fills at once. `rank` exists. It may deliver meanwhile. A
  // word may be written at the message's end, and read there when it is delivered. If all messages
  // are multiples of 2, 4 or 8 bytes long, they are delivered at such addresses.
  [[gnu::always_inline]] std::byte* Append(int rank, int64_t bytes) {
    if (direct_ == nullptr || direct_[rank].end - direct_[rank].cursor < bytes) [[unlikely]]
      return AppendSlowly(rank, bytes);
    std::byte* room = direct_[rank].cursor;
    direct_[rank].cursor = room + bytes;
    return room;
  }

  // Appends `count` messages of `size` bytes. `write(out, first, n)` makes `n` of them at a time.
  void AppendMany(int rank, int64_t count, int64_t size,
                  absl::FunctionRef<void(std::byte* out, int64_t first, int64_t n)> write);

  // Makes the exchange fail on every rank. It still runs to its end.
  void Refuse(const absl::Status& error);

  // Whether the program may send a message of `bytes` to `rank` now. If not, RefuseSend says why.
  bool MaySend(int rank, int64_t bytes) const {
    return static_cast<unsigned>(rank) < static_cast<unsigned>(ranks_) && !closed_ &&
           bytes <= longest_;
  }
  void RefuseSend(int rank, int64_t bytes);

 private:
  // Precedes each message to a gateway, where `rank` is its destination. Within the node it is its
  // source, unless the message is anonymous.
  struct Envelope {
    int32_t rank;
    int32_t bytes;
  };
  // Where a message for some rank goes first.
  struct Hop {
    Lane* lane;
    int peer;
    std::optional<int> envelope;  // Envelope::rank.
  };

  Router(Phase& phase, bool anonymous, Deliver deliver);

  static void OpenEnvelopes(std::span<const std::byte> bytes, Deliver deliver);
  static std::byte* Append(const Hop& hop, int64_t bytes);
  Hop HopTo(int rank, int source) const;
  std::byte* AppendSlowly(int rank, int64_t bytes);

  Bucket* direct_ = nullptr;  // By rank, if there is one lane.
  int ranks_;
  const bool& closed_;
  int64_t longest_;
  Phase& phase_;
  bool anonymous_;
  Lane* far_ = nullptr;
  Lane* near_ = nullptr;  // Or the only one.
};

}  // namespace garray::internal

#endif  // GARRAY_EXCHANGE_INTERNAL_ROUTER_H_
