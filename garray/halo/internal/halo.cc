// Each rank works out which boxes of which owners its ghost cells mirror, and tells those owners
// once. An update is then one packed message each way between neighbours. Messages, unlike puts,
// need nothing of a neighbour that is still computing.
#include "garray/halo/halo.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/exchange.h"
#include "garray/exchange/internal/channel.h"
#include "garray/exchange/internal/mailboxes.h"
#include "garray/layout/internal/axis.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/direct.h"
#include "garray/team/internal/deadlock.h"

namespace garray {
namespace {

using internal::Coords;
using internal::Layout;
using internal::Patch;

// `count` local indices of one dimension, from `local` on, that stand for consecutive indices of
// one owner, from `source` on.
struct Strip {
  int64_t local;
  int64_t count;
  internal::Axis::Place source;
  bool ghost;
};

// The strips of `part` along dimension `d`: its own indices, then the ghost cells on both sides.
std::vector<Strip> StripsAlong(const internal::ArrayCore& array, int d, int part) {
  const internal::Axis& axis = array.layout().axis(d);
  const int64_t length = axis.Length(part);
  const int64_t width = array.layout().ghosts()[d];
  std::vector<Strip> strips = {{0, length, {part, 0, length}, false}};
  for (const int64_t begin : {-width, length}) {
    for (int64_t local = begin; local < begin + width;) {
      int64_t index = axis.Global(part, local);
      if (array.periodic(d)) index = internal::Wrap(index, axis.extent());
      if (index >= axis.extent()) break;
      if (index < 0) {
        local -= index;
        continue;
      }
      const internal::Axis::Place source = axis.Locate(index);
      strips.push_back(
          {local, std::min(source.length - source.local, begin + width - local), source, true});
      local += strips.back().count;
    }
  }
  return strips;
}

// A box of one rank's local indices.
struct Cells {
  Coords first;
  Coords count;
};

int64_t CountElements(const std::vector<Patch>& patches) {
  return patches.empty() ? 0 : patches.back().buffer_offset + patches.back().size();
}

// Adds `cells` to the end of the message that `patches` make up.
void Append(const Layout& layout, int rank, const Cells& cells, std::vector<Patch>& patches) {
  const Coords strides = layout.Strides(rank);
  Patch patch(rank, 0, CountElements(patches));
  for (int d = layout.dims() - 1; d >= 0; --d) {
    patch.offset += (cells.first[d] + layout.ghosts()[d]) * strides[d];
    patch.Nest({cells.count[d], strides[d], patch.size()});
  }
  patches.push_back(patch);
}

// Calls `visit(owner, source, ghosts)` for each box of this rank's ghost cells that one owner
// fills.
template <class Visit>
void ForEachGhostBox(const internal::ArrayCore& array, bool corners, Visit visit) {
  const Layout& layout = array.layout();
  const int rank = array.team().rank();
  if (layout.LocalSize(rank) == 0) return;
  std::array<std::vector<Strip>, kMaxDimensions> strips;
  for (int d = 0; d < layout.dims(); ++d) strips[d] = StripsAlong(array, d, layout.Parts(rank)[d]);
  for (Coords chosen = {}; internal::Advance(
           layout.dims(), chosen, [&](int d) { return ++chosen[d] < std::ssize(strips[d]); });) {
    int owner = 0;
    int outside = 0;
    Cells source = {};
    Cells ghosts = {};
    for (int d = 0; d < layout.dims(); ++d) {
      const Strip& strip = strips[d][chosen[d]];
      owner = (owner * layout.axis(d).parts()) + strip.source.part;
      outside += strip.ghost ? 1 : 0;
      source.first[d] = strip.source.local;
      ghosts.first[d] = strip.local;
      source.count[d] = ghosts.count[d] = strip.count;
    }
    if (corners || outside == 1) visit(owner, source, ghosts);
  }
}

}  // namespace

absl::StatusOr<Halo> Halo::Plan(std::shared_ptr<const internal::ArrayCore> array,
                                const HaloOptions& options) {
  const Layout& layout = array->layout();
  const int rank = array->team().rank();
  GARRAY_RETURN_IF_ERROR(array->Begin(
      "Halo::Create", options.corners ? "corners" : "no corners",
      layout.has_ghosts()
          ? absl::OkStatus()
          : absl::InvalidArgumentError("it has no ghost cells: set ArrayOptions::ghosts")));
  std::map<int, Neighbor> by_rank;
  GARRAY_RETURN_IF_ERROR(Exchange<Cells>(
      array->team(),
      [&](Outbox<Cells>& outbox) {
        ForEachGhostBox(*array, options.corners,
                        [&](int owner, const Cells& source, const Cells& ghosts) {
                          Append(layout, rank, ghosts, by_rank[owner].in);
                          outbox.Send(owner, source);
                        });
      },
      [&](int reader, const Cells& source) { Append(layout, rank, source, by_rank[reader].out); }));
  const int64_t size = array->window().type().size;
  std::vector<internal::Channel::Peer> peers;
  std::vector<Neighbor> neighbors;
  for (auto& [other, neighbor] : by_rank) {
    peers.push_back({other, CountElements(neighbor.out) * size, CountElements(neighbor.in) * size});
    neighbor.rank = other;
    neighbors.push_back(std::move(neighbor));
  }
  GARRAY_ASSIGN_OR_RETURN(auto mail, internal::Mailboxes::Create(array->team(), peers));
  GARRAY_ASSIGN_OR_RETURN(
      auto channel,
      internal::Channel::Create(array->team(), peers, {"a halo update", array->label().subject()}));
  return Halo(std::move(array), std::move(neighbors), std::move(mail), std::move(channel));
}

absl::Status Halo::Blame(const absl::Status& status) const {
  if (status.ok() || internal::IsDeadlock(status)) return status;
  return array_->Blame({status.code(), absl::StrCat("halo: ", status.message())});
}

absl::Status Halo::Start() {
  GARRAY_RETURN_IF_ERROR(Blame(array_->CheckOpen()));
  GARRAY_RETURN_IF_ERROR(Blame(channel_.CheckIdle()));
  mail_.NextRound();
  for (size_t i = 0; i < neighbors_.size(); ++i) {
    std::byte* message = mail_.outgoing(i) != nullptr ? mail_.outgoing(i) : channel_.outgoing(i);
    for (const Patch& patch : neighbors_[i].out) {
      CopyDirect({.kind = internal::Access::Kind::kGet, .results = message},
                 array_->window().type(), patch, array_->OwnBlock());
    }
  }
  return Blame(channel_.Start());
}

absl::Status Halo::Wait() {
  GARRAY_RETURN_IF_ERROR(Blame(channel_.Wait()));
  GARRAY_RETURN_IF_ERROR(Blame(array_->CheckOpen()));
  for (size_t i = 0; i < neighbors_.size(); ++i) {
    array_->Count(neighbors_[i].rank, 1, CountElements(neighbors_[i].in));
    const std::byte* message =
        mail_.incoming(i) != nullptr ? mail_.incoming(i) : channel_.incoming(i);
    for (const Patch& patch : neighbors_[i].in) {
      CopyDirect({.kind = internal::Access::Kind::kPut, .values = message}, array_->window().type(),
                 patch, array_->OwnBlock());
    }
  }
  return absl::OkStatus();
}

absl::Status Halo::Update() {
  GARRAY_RETURN_IF_ERROR(Start());
  return Wait();
}

}  // namespace garray
