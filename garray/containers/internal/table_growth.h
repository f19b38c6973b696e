// Moving the entries of a table that nobody else uses to a larger one.
#ifndef GARRAY_CONTAINERS_INTERNAL_TABLE_GROWTH_H_
#define GARRAY_CONTAINERS_INTERNAL_TABLE_GROWTH_H_

#include "absl/functional/function_ref.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_ref.h"

namespace garray::internal {

// What `table` holds.
Room Measure(const MapFormat& format, const TableRef& table);

// The room for a table that is rebuilt while it holds `held`: `fifths` / 5 times as much.
Room RoomToGrow(const MapFormat& format, Room held, int fifths);

// Adds all of `source` to `empty`, which has the room.
void CopyEntries(const MapFormat& format, const TableRef& source, const TableRef& empty);

// Makes a write again that had the `failed` outcome, without calling its merge a second time.
Outcome Retry(const MapFormat& format, const TableRef& table, const Probe& probe,
              const Change& change, const Outcome& failed);

// While `outcome` is short of slots or heap: calls `replace(room)`, which moves the entries of
// `table` to a new one and returns that, or null if it cannot, and retries there.
Outcome GrowUntilItFits(const MapFormat& format, const TableRef& table, const Probe& probe,
                        const Change& change, Outcome outcome,
                        absl::FunctionRef<const TableRef*(Room room)> replace);

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_TABLE_GROWTH_H_
