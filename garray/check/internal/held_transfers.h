#ifndef GARRAY_CHECK_INTERNAL_HELD_TRANSFERS_H_
#define GARRAY_CHECK_INTERNAL_HELD_TRANSFERS_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "garray/check/internal/access_log.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/pending.h"

namespace garray::internal {

// One array's async transfers in checked mode. Each takes effect as late as the memory model
// allows, and its buffer is compared with a copy when it is given back. Any thread may call it.
class HeldTransfers final : public Pending {
 public:
  // It borrows all these, and uses them only while it holds a transfer.
  HeldTransfers(Window& window, const Watch& watch, AccessLog& log);

  // Whether so many more bytes may be held, if need be after a flush of all that the process holds.
  bool MakeRoom(int64_t bytes, int64_t patches) const;
  void Hold(const Stamp& stamp, const Access& access, const Patch& patch, RequestId request_id,
            bool borrows);

  // Completes the atomics held for `rank` if any may touch these elements, to keep their order.
  void FlushAtomics(int rank, int64_t offset, int64_t count);
  void Flush(int rank);
  void FlushAll() override;
  // For `rank`, or for all ranks.
  void FlushLocal(std::optional<int> rank);
  bool Test(RequestId request_id) override;

 private:
  struct Held;
  using Loans = std::multimap<RequestId, Held*>;

  struct Held {
    Stamp stamp;
    Access access;
    Patch patch;
    std::optional<Loans::iterator> loan;  // While it borrows its buffer.
    std::vector<std::byte> copy;          // Of the buffer, without gaps, and then the scale.
  };
  struct Group {
    std::deque<Held> transfers;
    size_t returned = 0;  // So many at the front borrow nothing.
    // The offsets that they lie between.
    int64_t first = std::numeric_limits<int64_t>::max();
    int64_t end = 0;
  };
  // By whether they are not atomic, and then by rank. So a flush completes the atomics first, and
  // a signal that the program has not ordered after its data does arrive too early.
  using Groups = std::map<std::pair<bool, int>, Group>;

  // Ends the loan of the buffer: checks that it is unchanged, and fills it if it is for a get.
  void GiveBack(Held& held);
  void GiveBack(Group& group);
  void Complete(Groups::iterator group);
  void Log(Held& held, int64_t done);

  Window& window_;
  const Watch& watch_;
  AccessLog& log_;
  Groups groups_;
  Loans loans_;  // The transfers that still borrow their buffers, so that Test meets no others.
};

}  // namespace garray::internal

#endif  // GARRAY_CHECK_INTERNAL_HELD_TRANSFERS_H_
