#ifndef GARRAY_CONTAINERS_INTERNAL_MAP_CORE_H_
#define GARRAY_CONTAINERS_INTERNAL_MAP_CORE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "garray/containers/hash_map_options.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/label.h"
#include "garray/team/team.h"

namespace garray::internal {

class NodeTables;
class Watch;
struct TableRef;

// The untyped body of HashMap: a table on each rank, and how they are resized together. Unless the
// map grows, all are of one size.
class MapCore {
 public:
  // Gives a key a number, whose remainder by the team's size is its owner.
  using Placement = std::function<uint64_t(Field key)>;

  // Collective. Without a `placement`, a key's hash picks its owner.
  static absl::StatusOr<std::unique_ptr<MapCore>> Create(const Team& team, const MapFormat& format,
                                                         const HashMapOptions& options,
                                                         Placement placement = {});

  const Label& label() const { return label_; }
  const Team& team() const { return label_.team(); }
  const MapFormat& format() const { return format_; }
  // Of this rank's table.
  const Geometry& geometry() const;
  NodeTables& tables() const { return *tables_; }
  Window& window() const { return *window_; }
  int64_t string_bytes() const { return string_bytes_; }
  // Null unless the team checks or counts its traffic.
  const Watch* watch() const { return watch_.get(); }
  // Whether a read needs nothing but loads. That is so from a table of this node, if the map has no
  // watch, is open, and is not on the rma transport.
  bool plain_reads() const { return on_node_unwatched_ && window_->open(); }

  [[gnu::always_inline]] int Owner(Field key, uint64_t hash) const {
    if (placement_) [[unlikely]]
      return static_cast<int>(placement_(key) % ranks_);
    return static_cast<int>(Scale(hash, ranks_));
  }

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
  const TableRef& Own() const;
  int64_t OwnSize() const;
  int64_t NextOwn(int64_t slot) const;
  std::pair<Field, Field> OwnEntry(int64_t slot) const;

  // Collective.
  absl::StatusOr<int64_t> Size() const;
  absl::Status Reserve(int64_t capacity, std::optional<int64_t> string_bytes);
  absl::Status Shrink(int64_t capacity);
  absl::Status Compact();
  absl::Status Free();

  // Collective, within another. Replaces this rank's table by one with that `room`, and fills it
  // from `source`. Unless the map grows, all get the room of the rank that wants most. A failure
  // loses nothing.
  absl::Status Rebuild(Room room, const TableRef& source);

  Geometry GeometryFor(Room room) const;

 private:
  MapCore(Label label, const MapFormat& format, int64_t string_bytes, Room room);

  absl::Status CheckOutsideFunctions() const;
  // Collective. Replaces the window and the tables, and fills this rank's from any `source`.
  absl::Status Allocate(const Geometry& geometry, bool grows, const TableRef* source);

  Label label_;  // Its team outlives `window_`.
  MapFormat format_;
  int ranks_;
  Placement placement_;
  Geometry geometry_;  // Of every table, unless the map grows.
  std::shared_ptr<Window> window_;
  std::shared_ptr<NodeTables> tables_;
  int64_t string_bytes_;
  std::shared_ptr<const Watch> watch_;
  bool on_node_unwatched_ = false;
  bool exclusive_ = false;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MAP_CORE_H_
