#ifndef GARRAY_EXCHANGE_INTERNAL_ROUTER_H_
#define GARRAY_EXCHANGE_INTERNAL_ROUTER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/wait.h"

namespace garray::internal {

// The untyped core of every exchange: a buffer for each destination, which is sent when it is full.
//
// An exchange runs through three states.
//  1. Sending: `produce` appends. Sending a buffer also delivers what has come in, and waits,
//     still delivering, while its destination has too many in flight.
//  2. Draining: the last buffers are sent, and the rank waits until all of its own are received.
//  3. Ending: it enters a barrier, and delivers until that completes. Sends are synchronous, so
//     then nothing is in flight (the NBX protocol of Hoefler, Siebert and Lumsdaine, 2010).
class Router final : private Service {
 public:
  // Bytes from `source`: whole appended messages in their order, or one that was `alone`.
  using Deliver = absl::FunctionRef<void(int source, std::span<const std::byte> bytes, bool alone)>;
  using Produce = absl::FunctionRef<absl::Status(Router&)>;

  // Just under what Open MPI sends over TCP without a handshake.
  static constexpr int64_t kLargestBuffer = 60 << 10;

  // Collective: one exchange, in buffers of at most `budget` bytes. The ranks have just agreed, so
  // no message of an earlier one is still on its way. Returns the first error of `produce`, Refuse
  // or an exception.
  static absl::Status Run(TeamState& team, absl::string_view operation, int64_t budget,
                          Produce produce, Deliver deliver);

  // The longest message of any kind within `budget`.
  static int64_t LongestMessage(int64_t budget);
  // Returns InvalidArgument if a message of `bytes` is longer.
  static absl::Status CheckFits(int64_t bytes, int64_t budget);

  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;
  ~Router();

  int ranks() const { return static_cast<int>(buckets_.size()); }
  int64_t buffer_bytes() const { return buffer_bytes_; }

  // Room for a message that fits the budget, which the caller fills at once. `rank` exists. A word
  // may be written at its end, and read there when it is delivered.
  [[gnu::always_inline]] std::byte* Append(int rank, int64_t bytes) {
    Bucket& bucket = buckets_[rank];
    if (bucket.end - bucket.cursor < bytes) [[unlikely]]
      return AppendToNew(rank, bytes);
    std::byte* room = bucket.cursor;
    bucket.cursor += bytes;
    return room;
  }

  // Sends a message with no copy, after those before it. Refuses one that is too long.
  void SendAlone(int rank, std::span<const std::byte> message);

  // Appends `count` messages of `size` bytes. `write(out, first, n)` makes `n` of them at a time.
  void AppendMany(int rank, int64_t count, int64_t size,
                  absl::FunctionRef<void(std::byte* out, int64_t first, int64_t n)> write);

  // Makes the exchange fail on every rank. It still runs to its end.
  void Refuse(const absl::Status& error);

  // Whether the program may send to `rank` now. If not, RefuseSend says why.
  bool MaySend(int rank) const { return rank >= 0 && rank < ranks() && !delivering_; }
  void RefuseSend(int rank);

 private:
  // The free part of the buffer that is being filled for a rank.
  struct Bucket {
    std::byte* cursor = nullptr;
    std::byte* end = nullptr;
  };
  struct State;

  Router(TeamState& team, absl::string_view operation, int64_t budget, Deliver deliver);

  // Goes through the three states, and returns this rank's first error.
  absl::Status RunStates(Produce produce);

  std::byte* AppendToNew(int rank, int64_t bytes);

  void SendBucket(int rank);
  void SendLongMessage();
  void CallDeliver(int source, std::span<const std::byte> bytes, bool alone);
  // Every wait of this thread delivers what has come in, since its sender may be waiting for that.
  bool Serve() override;
  void Report(bool served, std::vector<Need>& needs) override;
  bool ReceiveOne();
  bool ReceiveSome();
  void PollUntil(absl::FunctionRef<bool()> done);

  std::vector<Bucket> buckets_;
  int64_t buffer_bytes_;
  bool delivering_ = false;
  std::unique_ptr<State> state_;
};

}  // namespace garray::internal

#endif  // GARRAY_EXCHANGE_INTERNAL_ROUTER_H_
