#include "garray/containers/internal/table_growth.h"

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/string_heap.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_ref.h"

namespace garray::internal {

Room Measure(const MapFormat& format, const TableRef& table) {
  const DirectBlock block(table.memory);
  const Table entries(format, table.geometry, block);
  Room held = {entries.size(), 0};
  if (!format.has_strings()) return held;
  entries.ForEachTaken([&](int64_t slot) {
    held.heap_words += HeapWordsFor(format, entries.Key(slot), entries.Value(slot));
  });
  return held;
}

// A rebuild takes time for every entry, even if few have long strings. So the heap also gets a
// spare word for each entry, and it takes a comparable amount of writing to fill it again.
Room RoomToGrow(const MapFormat& format, Room held, int fifths) {
  const int64_t spare_words = format.has_strings() ? held.entries : 0;
  return {held.entries * fifths / 5, (held.heap_words * fifths / 5) + spare_words};
}

void CopyEntries(const MapFormat& format, const TableRef& source, const TableRef& empty) {
  WithFormat(format, [&](const auto& known) {
    const DirectBlock from_block(source.memory);
    const DirectBlock to_block(empty.memory);
    const Geometry old = source.geometry;
    const Geometry geometry = empty.geometry;
    const Table from(known, old, from_block);
    const Table to(known, geometry, to_block);
    // With the same salt the entries keep their order, and the processor prefetches by itself.
    if (old.salt == geometry.salt) {
      return from.ForEachTaken(
          [&](int64_t slot) { to.Add(Probe::Of(known, from.Key(slot)), from.Value(slot)); });
    }
    int64_t slot = -1;
    RunPipeline(
        known, /*inserting=*/true,
        [&](Search& search) {
          slot = from.NextTaken(slot + 1);
          if (slot == old.slot_count()) return false;
          search.probe = Probe::Of(known, from.Key(slot));
          search.value = from.Value(slot);
          search.table = &empty;
          return true;
        },
        [&](const Search& search) {
          to.Add(search.probe, search.value);
          return true;
        });
  });
}

Outcome Retry(const MapFormat& format, const TableRef& table, const Probe& probe,
              const Change& change, const Outcome& failed) {
  const bool merged = failed.found && change.if_present == Change::IfPresent::kMerge;
  const DirectBlock block(table.memory);
  return Table(format, table.geometry, block)
      .Apply(probe, failed.value, merged ? kAssignChange : change);
}

Outcome GrowUntilItFits(const MapFormat& format, const TableRef& table, const Probe& probe,
                        const Change& change, Outcome outcome,
                        absl::FunctionRef<const TableRef*(Room room)> replace) {
  using Shortage = Outcome::Shortage;
  for (const TableRef* now = &table;
       outcome.shortage == Shortage::kSlots || outcome.shortage == Shortage::kHeap;) {
    Room held = Measure(format, *now);
    held.heap_words +=
        HeapWordsFor(format, probe.key, outcome.value) + WordsFor(outcome.appended_to);
    const Room wanted = RoomToGrow(format, held, /*fifths=*/10);
    // Even a heap that is mostly gaps grows, so that a table is replaced only so many times.
    const Room old = now->geometry.room();
    const int64_t least_words = old.heap_words * (outcome.shortage == Shortage::kHeap ? 5 : 4) / 4;
    now = replace(Larger(wanted, {old.entries, least_words}));
    if (now == nullptr) return {outcome.found, Shortage::kMemory, outcome.value};
    outcome = Retry(format, *now, probe, change, outcome);
  }
  return outcome;
}

}  // namespace garray::internal
