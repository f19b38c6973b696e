#ifndef GARRAY_CONTAINERS_INTERNAL_NODE_TABLES_H_
#define GARRAY_CONTAINERS_INTERNAL_NODE_TABLES_H_

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <vector>

#include "absl/status/status.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/table_ref.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/segment.h"

namespace garray::internal {

// The tables of one map on this node, as this process maps them. Any thread may call it.
//
// Each owner's block of the window holds its table, and then its TableControl. But the tables of a
// map that grows lie in one file that the node shares, where any rank can add a new *generation* of
// any of them. The others map that when they next look. The memory of the old one is given back at
// once, but a reader may still be in it, so it stays mapped, as zeros, until a collective.
class NodeTables {
 public:
  // How many words of the window each owner needs.
  static int64_t WindowWords(const Geometry& geometry, bool grows);

  explicit NodeTables(const MapFormat& format) : format_(format) {}

  // Collective. Gives each owner an empty table of that `geometry`.
  absl::Status Open(const Label& label, const Window& window, const Geometry& geometry, bool grows);
  void Close();

  const MapFormat& format() const { return format_; }
  bool grows() const { return grows_; }
  int own_rank() const { return own_rank_; }

  // The present table of `rank`, or null if that is on another node or the map is freed.
  [[gnu::always_inline]] const TableRef* Of(int rank) {
    const auto position = static_cast<uint32_t>(rank - first_rank_);
    if (position >= known_.size()) return nullptr;
    const TableRef* const table = known_[position].load(std::memory_order_acquire);
    return table == nullptr || IsCurrent(*table) ? table : Follow(rank);
  }
  static bool IsCurrent(const TableRef& table) {
    return std::atomic_ref(table.control->generation).load(std::memory_order_acquire) ==
           table.generation;
  }

  // If it grows: moves the entries of `rank`, which nobody is using, to a table with that `room`.
  // Unless `reorder`, they keep their order, which is faster. A failure changes nothing.
  absl::Status Replace(int rank, Room room, bool reorder);
  // Unmaps the old generations, while no other thread uses the map.
  void DropOld();

 private:
  struct Mapping {
    explicit Mapping(const TableRef& mapped) : table(mapped) {}

    TableRef table;
    Segment segment;  // Unused for a table in the window.
  };

  [[gnu::cold]] const TableRef* Follow(int rank);

  MapFormat format_;
  bool grows_ = false;
  uint64_t seed_ = 0;
  int own_rank_ = 0;
  int first_rank_ = 0;
  std::vector<std::atomic<const TableRef*>> known_;  // From `first_rank_` to the node's last.

  Segment file_;  // Its first word counts the bytes that tables have taken of it.
  bool shared_ = false;
  std::mutex mutex_;
  std::list<Mapping> mappings_;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_NODE_TABLES_H_
