#ifndef GARRAY_CONTAINERS_INTERNAL_MAP_CORE_H_
#define GARRAY_CONTAINERS_INTERNAL_MAP_CORE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/label.h"
#include "garray/team/team.h"

namespace garray::internal {

class Watch;

// A table of this process.
struct TableRef {
  const Geometry& geometry;
  std::byte* memory;
};

// The untyped body of HashMap: a table on each rank, all of one size, and how they are resized.
class MapCore {
 public:
  // Collective.
  static absl::StatusOr<std::unique_ptr<MapCore>> Create(const Team& team, const MapFormat& format,
                                                         const std::string& name, int64_t capacity,
                                                         int64_t string_bytes);

  const Label& label() const { return label_; }
  const Team& team() const { return label_.team(); }
  const MapFormat& format() const { return format_; }
  const Geometry& geometry() const { return geometry_; }
  Window& window() const { return *window_; }
  int64_t string_bytes() const { return string_bytes_; }
  // Null unless the team checks or counts its traffic.
  const Watch* watch() const { return watch_.get(); }
  // Whether a read needs nothing but loads. That is so from a table of this node, if the map has no
  // watch, is open, and is not on the rma transport.
  bool plain_reads() const { return on_node_unwatched_ && window_->open(); }

  // Returns InvalidArgument if a key and its value take too many `bytes`.
  absl::Status CheckEntry(size_t bytes) const;

  // Begins a collective on the map: syncs, and agrees on it, on `arguments` and on `own`.
  absl::Status Begin(absl::string_view operation, absl::string_view arguments = {},
                     const absl::Status& own = absl::OkStatus()) const;

  // Runs `body`, a collective's work on this rank's table, in which it may call the program's
  // function. The table has no lock meanwhile, so the map refuses writes and collectives.
  absl::Status RunExclusively(absl::FunctionRef<absl::Status()> body);
  // Returns FailedPrecondition inside that.
  absl::Status CheckNotExclusive() const {
    return exclusive_ ? CalledFromOwnFunction() : absl::OkStatus();
  }

  // This rank's table. They end the job if the map is freed.
  TableRef Own() const;
  int64_t OwnSize() const;
  int64_t NextOwn(int64_t slot) const;
  std::pair<Field, Field> OwnEntry(int64_t slot) const;

  // Collective.
  absl::StatusOr<int64_t> Size() const;
  absl::Status Reserve(int64_t capacity, std::optional<int64_t> string_bytes);
  absl::Status Compact();
  absl::Status Free();

  // Collective, within another. Replaces the tables by new ones with the `room` of the rank that
  // wants most, or the present room, and fills this rank's from `source`. A failure changes
  // nothing.
  absl::Status Rebuild(Room room, TableRef source);

  // What `table` holds.
  Room Measure(TableRef table) const;
  // Adds all of `source` to `empty`, which has the room.
  void CopyEntries(TableRef source, TableRef empty) const;
  Geometry GeometryFor(Room room) const;

 private:
  MapCore(Label label, const MapFormat& format, int64_t string_bytes, Room room);

  absl::Status CheckOutsideFunctions() const;
  absl::StatusOr<std::shared_ptr<Window>> Allocate(const Geometry& geometry) const;

  Label label_;  // Its team outlives `window_`.
  MapFormat format_;
  Geometry geometry_;
  std::shared_ptr<Window> window_;
  int64_t string_bytes_;
  std::shared_ptr<const Watch> watch_;
  bool on_node_unwatched_ = false;
  bool exclusive_ = false;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MAP_CORE_H_
