// One-sided calls on a table of this node, unless the map is on the rma transport.
//
// A key belongs to the stripe of its home group. A write takes that stripe's lock, and a read
// checks its version, so calls on different stripes never meet. A write takes all the locks if its
// search leaves the stripe, which is rare, or if the table seems full. It first adds a *pin*, which
// keeps new writers out, so that its key stays as it is while it holds no lock.
//
// A *lease* keeps writers off a key, and off the one key in 64 that shares its bit, while a
// function of the program's works on a copy of the value. Only the owner grants one. Reads go on.
#ifndef GARRAY_CONTAINERS_INTERNAL_TABLE_WRITER_H_
#define GARRAY_CONTAINERS_INTERNAL_TABLE_WRITER_H_

#include <atomic>
#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/node_tables.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_ref.h"
#include "garray/rma/internal/stripe_locks.h"

namespace garray::internal {

// What a write does about its key's lease. Unless it ignores or ends one, it waits until there is
// none.
enum class Lease : uint8_t { kRespect, kTakeIfFound, kTake, kIgnore, kEnd };

// Repeats `attempt` until it succeeds. Returns false if it gives up.
using Persist = absl::FunctionRef<bool(absl::FunctionRef<bool()> attempt)>;

// For a handler, which must not wait for long. A holder is brief, unless it grows the table or runs
// the program's function.
bool PersistBriefly(absl::FunctionRef<bool()> attempt);

// A stripe that is read without its lock. It is not Valid once a search has tried to leave it.
class UnlockedStripe : public UnlockedBlock {
 public:
  [[gnu::always_inline]] UnlockedStripe(const TableRef& table, uint64_t hash)
      : UnlockedStripe(table, table.geometry.StripeOf(table.geometry.Home(hash))) {}

  bool Reaches(int stripe) {
    if (stripe != stripe_) Invalidate();
    return stripe == stripe_;
  }

 private:
  [[gnu::always_inline]] UnlockedStripe(const TableRef& table, int stripe)
      : UnlockedBlock(table.memory, &table.control->stripes[stripe].version), stripe_(stripe) {
    if (!NodeTables::IsCurrent(table)) Invalidate();
  }

  int stripe_;
};

// As Table::Read, with no lock. Returns nothing if that did not work.
template <class Format>
[[gnu::always_inline]] inline std::optional<bool> TryRead(const Format& format,
                                                          const TableRef& table, const Probe& probe,
                                                          void* out) {
  UnlockedStripe block(table, probe.hash);
  const bool found = Table(format, table.geometry, block).Read(probe, out);
  return block.Valid() ? std::optional(found) : std::nullopt;
}

// The same, which tries again, and in the end takes locks. Returns nothing if `persist` gives up.
std::optional<bool> ReadPersistently(NodeTables& tables, int owner, const Probe& probe, void* out,
                                     Persist persist);

// A stripe whose lock is held. The table's size also counts the *credit* that holders have taken
// for entries to come, so that a list seldom touches that word.
class StripeBlock : public DirectBlock {
 public:
  StripeBlock(const TableRef& table, int stripe, int64_t credit_at_once)
      : DirectBlock(table.memory), table_(&table), stripe_(stripe), at_once_(credit_at_once) {
    OrderHeapForSanitizer();
  }

  const TableRef& table() const { return *table_; }
  bool Reaches(int stripe) const { return stripe == stripe_; }
  StripeLocks::Lock& heap_lock() const { return table_->control->lock; }

  [[gnu::always_inline]] bool HasCredit(int64_t capacity) {
    if (credit_ > 0) return true;
    if (size().fetch_add(at_once_, std::memory_order_relaxed) + at_once_ <= capacity) {
      credit_ = at_once_;
      return true;
    }
    size().fetch_sub(at_once_, std::memory_order_relaxed);
    return false;
  }
  void Spend(int64_t entries) { credit_ -= entries; }

  [[gnu::always_inline]] void Unlock() const {
    OrderHeapForSanitizer();
    if (credit_ != 0) size().fetch_sub(credit_, std::memory_order_relaxed);
    UnlockVersion(table_->control->stripes[stripe_].version);
  }

 private:
  // A chunk of the heap passes between stripes under the heap's lock. ThreadSanitizer cannot see
  // that when another process frees or reuses it, between one thread's use and another's.
  [[gnu::always_inline]] void OrderHeapForSanitizer() const {
#ifdef __SANITIZE_THREAD__
    heap_lock().Acquire();
    heap_lock().Release();
#endif
  }

  std::atomic_ref<int64_t> size() const {
    return std::atomic_ref(reinterpret_cast<int64_t*>(table_->memory)[Geometry::kSize]);
  }

  const TableRef* table_;
  int stripe_;
  int64_t at_once_;
  int64_t credit_ = 0;
};

// Writes to the table of one owner. It keeps a stripe's lock until a key needs another.
class TableWriter {
 public:
  // It borrows `persist`. A stripe is likely to get `run` writes in a row.
  TableWriter(NodeTables& tables, int owner, Persist persist, int64_t run = 1)
      : tables_(tables), owner_(owner), persist_(persist), run_(run) {}
  TableWriter(const TableWriter&) = delete;
  TableWriter& operator=(const TableWriter&) = delete;
  ~TableWriter() { Unlock(); }

  // As Table::Apply, and grows the table if the map does. Passes the outcome to `done`, which
  // spares a list a copy through memory. Returns false, with nothing changed, if `persist` gives
  // up.
  template <class Format, class Done>
  [[gnu::always_inline]] bool Apply(const Format& format, const Probe& probe, Field value,
                                    const Change& change, Lease lease, Done done) {
    const uint64_t awaited = lease < Lease::kIgnore ? LeaseBit(probe) : 0;
    if (!Holds(probe, awaited) && !TryLock(probe, awaited) && !Lock(probe, awaited)) [[unlikely]]
      return false;
    StripeBlock& block = *block_;  // NOLINT(bugprone-unchecked-optional-access)
    const Outcome outcome =
        Table(format, block.table().geometry, block).Apply(probe, value, change);
    if (outcome.shortage == Outcome::Shortage::kNone) [[likely]] {
      if (lease != Lease::kRespect) Settle(*block.table().control, probe, lease, outcome.found);
      done(Outcome{outcome.found});
      return true;
    }
    const std::optional<Outcome> last = Recover(probe, change, outcome, lease);
    if (last) done(*last);
    return last.has_value();
  }
  // The same, which returns the outcome or nothing.
  template <class Format>
  [[gnu::always_inline]] std::optional<Outcome> Apply(const Format& format, const Probe& probe,
                                                      Field value, const Change& change,
                                                      Lease lease = Lease::kRespect) {
    std::optional<Outcome> result;
    Apply(format, probe, value, change, lease, [&](const Outcome& outcome) { result = outcome; });
    return result;
  }

 private:
  static uint64_t LeaseBit(const Probe& probe) { return uint64_t{1} << (probe.hash % 64); }
  static void Settle(TableControl& control, const Probe& probe, Lease lease, bool found);

  [[gnu::always_inline]] bool Holds(const Probe& probe, uint64_t leases) const {
    if (!block_) return false;
    const TableRef& table = block_->table();
    return block_->Reaches(table.geometry.StripeOf(table.geometry.Home(probe.hash))) &&
           (LoadWord(&table.control->leases) & leases) == 0;
  }
  [[gnu::always_inline]] void Unlock() {
    if (block_) block_->Unlock();
    block_.reset();
  }
  // They fail while there is a pin or one of `leases`.
  [[gnu::always_inline]] bool TryLock(const Probe& probe, uint64_t leases) {
    Unlock();
    const TableRef& table = *tables_.Of(owner_);
    const auto barred = [&control = *table.control, leases] {
      return (LoadWord(&control.pins) | (LoadWord(&control.leases) & leases)) != 0;
    };
    const int stripe = table.geometry.StripeOf(table.geometry.Home(probe.hash));
    if (barred() || !TryLockVersion(table.control->stripes[stripe].version)) return false;
    block_.emplace(table, stripe, run_);
    if (barred() || !NodeTables::IsCurrent(table)) Unlock();
    return block_.has_value();
  }
  [[gnu::cold]] bool Lock(const Probe& probe, uint64_t leases);

  // Makes a write that has `failed` again under all the locks, if that may help.
  std::optional<Outcome> Recover(const Probe& probe, const Change& change, Outcome failed,
                                 Lease lease);

  NodeTables& tables_;
  int owner_;
  Persist persist_;
  int64_t run_;
  std::optional<StripeBlock> block_;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_TABLE_WRITER_H_
