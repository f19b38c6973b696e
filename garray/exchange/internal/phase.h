#ifndef GARRAY_EXCHANGE_INTERNAL_PHASE_H_
#define GARRAY_EXCHANGE_INTERNAL_PHASE_H_

#include <mpi.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/exchange/internal/lane.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/wait.h"

namespace garray::internal {

// The life of one exchange on one rank: its lanes, their memory, and how it ends.
//
// The lanes form a chain. What one delivers may be appended to a later one, and waits for room
// there while only the later ones are served. The last never waits, so the chain cannot deadlock.
// Such an exchange ends lane by lane: a rank waits until all its buffers are received, and then
// serves until a barrier completes (the NBX protocol of Hoefler, Siebert and Lumsdaine, 2010).
//
// In a *cyclic* one the last lane's handler may append to any lane, where it queues instead of
// waiting. That ends once two reductions in a row count as many buffers delivered as begun, and the
// same number (Mattern's four counters, 1987).
class Phase final : private Service {
 public:
  // It has buffers for `peers` in all its lanes. With `queue_bytes` it is cyclic.
  Phase(TeamState& team, absl::string_view operation, int64_t peers,
        std::optional<int64_t> queue_bytes);
  ~Phase();

  Lane& AddLane(std::span<const int> ranks, Lane::Deliver deliver);

  // Collective. Returns this rank's first error.
  absl::Status Run(absl::FunctionRef<absl::Status()> produce);

  // As Router::Refuse.
  void Refuse(const absl::Status& error);
  // Whether the program may not send now: from a handler, or if it is cyclic once a rank has
  // failed.
  const bool& closed() const { return closed_; }
  bool cyclic() const { return queue_bytes_.has_value(); }

  // ---- For the lanes. ----

  const TeamState& team() const { return team_; }
  int64_t buffer_bytes() const { return buffer_bytes_; }
  int64_t most_in_flight() const { return most_in_flight_; }  // To one peer.
  std::vector<Lane::Memory>& spare() { return spare_; }

  bool MayServe(int level) const { return level > delivering_; }
  // Serves those lanes, once and then until none is backlogged.
  void AwaitRoom();
  // Calls `body`, which delivers a buffer of the lane at `level`.
  void Deliver(int level, absl::FunctionRef<void()> body);
  void CountBegun() { ++begun_; }
  void CountQueued(int64_t bytes, bool by_handler);

 private:
  static constexpr int kNoLane = -1;

  void EndInTurn();
  void EndWhenQuiet();
  // Collective. Sums `counts` in place, and serves meanwhile.
  void Reduce(void* counts, int count, MPI_Datatype type);
  void ServeUntil(absl::FunctionRef<bool()> done, bool reducing = false);

  // Every wait of this thread delivers what has come in, since its sender may be waiting for that.
  bool Serve() override;
  void Report(bool served, std::vector<Need>& needs) override;

  TeamState& team_;
  absl::string_view operation_;
  std::optional<int64_t> queue_bytes_;
  int64_t buffer_bytes_;
  int64_t most_in_flight_;
  std::vector<Lane::Memory> spare_;
  std::deque<Lane> lanes_;
  Meeting ending_;  // Its step counts the reductions that this rank has entered.

  absl::Status error_;
  bool closed_ = false;
  bool seals_when_idle_ = false;
  int delivering_ = kNoLane;  // The last that is.
  int64_t queued_bytes_ = 0;
  int64_t idle_polls_ = 0;  // In a row.
  // Buffers.
  int64_t begun_ = 0;
  int64_t delivered_ = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_EXCHANGE_INTERNAL_PHASE_H_
