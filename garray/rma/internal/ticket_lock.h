// The fair reader-writer ticket lock of Mellor-Crummey and Scott ("Scalable reader-writer
// synchronization for shared-memory multiprocessors", 1991), which needs only fetch-and-add.
//
// A lock is two words, requests and releases. Each counts writers in its low half and readers in
// its high half. A writer waits until all earlier requests are released; a reader, until all
// earlier writers' are. Both words overflow alike, so the counts may wrap.
#ifndef GARRAY_RMA_INTERNAL_TICKET_LOCK_H_
#define GARRAY_RMA_INTERNAL_TICKET_LOCK_H_

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/container/inlined_vector.h"

namespace garray::internal {

class RoundTrip;
class Window;

enum class LockMode : uint8_t { kExclusive, kShared };

inline constexpr int64_t kRequestsWord = 0;
inline constexpr int64_t kReleasesWord = 1;

// What a request, and then its release, adds to its word.
constexpr uint64_t TicketStep(LockMode mode) {
  return mode == LockMode::kShared ? uint64_t{1} << 32 : 1;
}

// Whether it is the turn of a request whose `ticket` is what it found in the word of requests.
constexpr bool IsGranted(LockMode mode, uint64_t ticket, uint64_t releases) {
  const uint64_t counted = mode == LockMode::kShared ? TicketStep(mode) - 1 : ~uint64_t{0};
  return ((releases ^ ticket) & counted) == 0;
}

// What a waiter asks the owner of a served window to tell it of.
struct Turn {
  int64_t releases;  // The offset of that word.
  uint64_t ticket;
  LockMode mode;
};

// One thread's requests for the locks at one offset of some ranks' blocks, in a window of uint64_t.
// A request that is given up blocks all later ones for its lock.
class Tickets {
 public:
  using Ranks = absl::InlinedVector<int, 1>;

  // Makes the requests. With `peek` each also fetches the releases, for the first Poll to use. On a
  // served window there is one rank.
  Tickets(Window& window, std::span<const int> ranks, int64_t offset, LockMode mode, bool peek);
  Tickets(const Tickets&) = delete;
  Tickets& operator=(const Tickets&) = delete;
  ~Tickets();

  // Those whose locks are not yet granted.
  const Ranks& waiting() const { return ranks_; }

  // Moves the ranks whose locks are now granted from waiting() to `granted`, which is empty.
  // Returns whether there are any. On a served window only the first sends anything.
  bool Poll(Ranks& granted);

  // The holder has completed its own transfers.
  static void Release(Window& window, std::span<const int> ranks, int64_t offset, LockMode mode);

 private:
  // For each waiting rank: fetches so many `words` from word `first` of its lock into `seen_`, and
  // adds `amounts` to them unless that is null.
  void Fetch(int64_t first, int words, const uint64_t* amounts);

  Window& window_;
  int64_t offset_;
  LockMode mode_;
  bool peeked_;
  Ranks ranks_;
  absl::InlinedVector<std::array<uint64_t, 2>, 1> seen_;  // The two words of each of `ranks_`.
  std::unique_ptr<RoundTrip> parked_;
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_TICKET_LOCK_H_
