
#ifndef GARRAY_CHECK_INTERNAL_HELD_TRANSFERS_H_
#define GARRAY_CHECK_INTERNAL_HELD_TRANSFERS_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "garray/check/internal/access_log.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/pending.h"
#include "garray/team/team.h"

namespace garray::internal {

// One array's async transfers in checked mode. Each takes effect as late as the memory model
// allows, and its buffer is compared with a copy when it is given back. Any thread may call it.
class HeldTransfers final : public Pending {
 public:
  // It borrows all these, and uses them only while it holds a transfer.
  HeldTransfers(const Team& team, Window& window, const Watch& watch, AccessLog& log);

  // Whether so many more bytes may be held, if need be after a flush of all that the process holds.
  bool MakeRoom(int64_t bytes, int64_t patches) const;
  void Hold(const Stamp& stamp, const Access& access, const Patch& patch, Ticket ticket,
            bool borrows);

  // Completes the atomics held for `rank` if any may touch these elements, to keep their order.
  void FlushAtomics(int rank, int64_t offset, int64_t count);
  void Flush(int rank);
  void FlushAll() override;
  void FlushLocal(int rank);
  void FlushLocalAll();
  bool Test(Ticket ticket) override;

 private:
  struct Held;
  using Loans = std::multimap<Ticket, Held*>;

  struct Held {
    Stamp stamp;
    Access access;
    Patch patch;
    std::optional<Loans::iterator> loan;  // While it borrows its buffer.
    std::vector<std::byte> copy;          // Of the buffer, without gaps, and then the scale.
  };
  struct Lane {
    std::deque<Held> transfers;
    size_t returned = 0;  // So many at the front borrow nothing.
    // The offsets that they lie between.
    int64_t first = std::numeric_limits<int64_t>::max();
    int64_t end = 0;
  };
  // Whether they are plain, and their rank. So atomics go first, and a signal overtakes its data.
  using Lanes = std::map<std::pair<bool, int>, Lane>;

  void GiveBack(Held& held);
  void GiveBack(Lane& lane);
  void Complete(Lanes::iterator lane);
  void Log(Held& held, int64_t done);

  int rank_;
  int64_t most_bytes_;
  Window& window_;
  const Watch& watch_;
  AccessLog& log_;
  Lanes lanes_;
  Loans loans_;  // The transfers that still borrow their buffers, so that Test meets no others.
};

}  // namespace garray::internal

#endif  // GARRAY_CHECK_INTERNAL_HELD_TRANSFERS_H_
