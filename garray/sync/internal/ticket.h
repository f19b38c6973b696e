// The fair reader-writer ticket lock of Mellor-Crummey and Scott ("Scalable reader-writer
// synchronization for shared-memory multiprocessors", 1991), which needs only fetch-and-add.
//
// A lock is two words, requests and releases. Each counts writers in its low half and readers in
// its high half. A writer waits until all earlier requests are released; a reader, until all
// earlier writers' are. Both words overflow alike, so the counts may wrap.
#ifndef GARRAY_SYNC_INTERNAL_TICKET_H_
#define GARRAY_SYNC_INTERNAL_TICKET_H_

#include <cstdint>

namespace garray::internal {

enum class LockMode : uint8_t { kExclusive, kShared };

// What a request, and then its release, adds to its word.
constexpr uint64_t Ticket(LockMode mode) {
  return mode == LockMode::kShared ? uint64_t{1} << 32 : 1;
}

// Whether it is the turn of a request that found `earlier` in the word of requests.
constexpr bool IsGranted(LockMode mode, uint64_t earlier, uint64_t releases) {
  const uint64_t counted = mode == LockMode::kShared ? Ticket(mode) - 1 : ~uint64_t{0};
  return ((releases ^ earlier) & counted) == 0;
}

}  // namespace garray::internal

#endif  // GARRAY_SYNC_INTERNAL_TICKET_H_
