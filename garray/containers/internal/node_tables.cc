#include "garray/containers/internal/node_tables.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/log.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/table_growth.h"
#include "garray/containers/internal/table_ref.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/node_segment.h"
#include "garray/team/internal/segment.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

int64_t ControlAt(const Geometry& geometry, bool grows) {
  return grows ? 0 : RoundUp(geometry.end, kCacheLine / 8);
}

}  // namespace

int64_t NodeTables::WindowWords(const Geometry& geometry, bool grows) {
  return ControlAt(geometry, grows) + int64_t{sizeof(TableControl) / 8};
}

absl::Status NodeTables::Open(const Label& label, const Window& window, const Geometry& geometry,
                              bool grows) {
  TeamState& team = StateOf(label.team());
  const std::vector<int>& node = team.topology().node_ranks;
  grows_ = grows;
  // Not the same in the next run, which may insert keys in the order in which this one had them.
  seed_ = team.nonce() + label.serial();
  shared_ = node.size() > 1;
  own_rank_ = team.rank();
  first_rank_ = node.front();
  known_ = std::vector<std::atomic<const TableRef*>>(node.back() - node.front() + 1);
  for (const int rank : node) {
    std::byte* const block = window.Direct(rank);
    auto* const control = reinterpret_cast<TableControl*>(block + (8 * ControlAt(geometry, grows)));
    known_[rank - first_rank_] =
        &mappings_.emplace_back(TableRef{geometry, grows ? nullptr : block, control}).table;
  }
  absl::Status own;
  if (grows) {
    {
      const BlockingLock lock(team);
      own = MapOnNode(file_, team.comm(), node, sizeof(int64_t), own);
    }
    if (own.ok() && team.rank() == node.front()) own = file_.Populate(0, sizeof(int64_t));
    const int64_t on_host = 8 * geometry.end * std::ssize(team.topology().host_ranks);
    own.Update(Segment::CheckRoom(on_host, shared_ ? 8 * geometry.end * std::ssize(node) : 0));
    GARRAY_RETURN_IF_ERROR(Agree(team, "the allocation of a map", {}, label.Blame(own)));
    own = Replace(team.rank(), geometry.room(), /*reorder=*/true);
  }
  return Agree(team, "the allocation of a map", {}, label.Blame(own));
}

void NodeTables::Close() {
  known_.clear();
  mappings_.clear();
  file_.Unmap();
}

const TableRef* NodeTables::Follow(int rank) {
  const std::scoped_lock lock(mutex_);
  std::atomic<const TableRef*>& known = known_[rank - first_rank_];
  if (IsCurrent(*known)) return known;
  TableControl& control = *known.load()->control;
  control.lock.Acquire();
  const TableRef table = {control.geometry, nullptr, &control, LoadWord(&control.generation)};
  const int64_t offset = control.file_offset;
  control.lock.Release();
  Mapping& mapping = mappings_.emplace_back(table);
  const absl::Status status = mapping.segment.MapPart(file_, offset, 8 * table.geometry.end);
  if (!status.ok()) {
    Fatal(absl::StrCat("the table of rank ", rank, " in a map has grown, and this rank ",
                       status.message()));
  }
  mapping.segment.CloseFile();
  mapping.table.memory = mapping.segment.data();
  return known = &mapping.table;
}

absl::Status NodeTables::Replace(int rank, Room room, bool reorder) {
  const TableRef& old = *Of(rank);
  TableControl& control = *old.control;
  Geometry geometry(format_, room, seed_ + old.generation);
  if (!reorder) geometry.salt = old.geometry.salt;
  const int64_t bytes = 8 * geometry.end;
  GARRAY_RETURN_IF_ERROR(Segment::CheckRoom(bytes, shared_ ? bytes : 0));
  const int64_t offset =
      Segment::kPartAlignment + std::atomic_ref(*reinterpret_cast<int64_t*>(file_.data()))
                                    .fetch_add(RoundUp(bytes, Segment::kPartAlignment));
  std::list<Mapping> made;
  Mapping& mapping = made.emplace_back(TableRef{geometry, nullptr, &control, old.generation + 1});
  GARRAY_RETURN_IF_ERROR(mapping.segment.MapPart(file_, offset, bytes));
  mapping.table.memory = mapping.segment.data();
  absl::Status status = mapping.segment.Populate(0, bytes);
  mapping.segment.CloseFile();
  if (status.ok() && old.memory != nullptr) {
    status = Catch([&] {  // It calls the program's hash.
      CopyEntries(format_, old, mapping.table);
      return absl::OkStatus();
    });
  }
  if (!status.ok()) {
    mapping.segment.Discard();
    return status;
  }
  const std::scoped_lock lock(mutex_);
  control.lock.Acquire();
  control.geometry = geometry;
  control.file_offset = offset;
  std::atomic_ref(control.generation).store(mapping.table.generation);
  control.lock.Release();
  known_[rank - first_rank_] = &mapping.table;
  std::ranges::find(mappings_, &old, [](const Mapping& each) {
    return &each.table;
  })->segment.Discard();
  mappings_.splice(mappings_.end(), made);
  return absl::OkStatus();
}

void NodeTables::DropOld() {
  if (!grows_) return;
  mappings_.remove_if([&](const Mapping& mapping) {
    return std::ranges::none_of(known_, [&](const auto& known) { return known == &mapping.table; });
  });
}

}  // namespace garray::internal
