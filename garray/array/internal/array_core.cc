#include "garray/array/internal/array_core.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/log.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/monitor.h"
#include "garray/check/internal/use.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/direct.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/label.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

absl::Status CheckLayout(const Layout& layout, ElementType type, int ranks) {
  if (layout.ranks() != ranks) {
    return absl::InvalidArgumentError(absl::StrCat("the distribution is over ", layout.ranks(),
                                                   " ranks, but the team has ", ranks));
  }
  auto bytes = static_cast<double>(type.size);
  for (int d = 0; d < layout.dims(); ++d) {
    bytes *= static_cast<double>(layout.shape()[d]) +
             (2.0 * static_cast<double>(layout.ghosts()[d]) * layout.axis(d).parts());
  }
  if (bytes >= 0x1p62) {
    return absl::InvalidArgumentError(absl::StrCat("the size in bytes of shape ",
                                                   FormatIndex(layout.shape()), " of ",
                                                   type.ToString(), " elements overflows 62 bits"));
  }
  return absl::OkStatus();
}

// The elements from the first of a non-empty `box` to its last, in a buffer with `strides`.
int64_t Reach(const BoxRef& box, const int64_t* strides) {
  int64_t reach = 1;
  for (int d = 0; d < box.dims; ++d) {
    int64_t span = 0;
    if (__builtin_mul_overflow(box.extent(d) - 1, strides[d], &span) ||
        __builtin_add_overflow(reach, span, &reach)) {
      return std::numeric_limits<int64_t>::max();
    }
  }
  return reach;
}

// Whether each stride steps over all that the smaller ones reach.
bool StridesNest(const BoxRef& box, const int64_t* strides) {
  absl::InlinedVector<std::pair<int64_t, int64_t>, kMaxDimensions> loops;
  for (int d = 0; d < box.dims; ++d) {
    if (box.extent(d) > 1) loops.emplace_back(strides[d], box.extent(d));
  }
  std::ranges::sort(loops);
  int64_t reach = 1;
  for (const auto& [stride, extent] : loops) {
    if (stride < reach) return false;
    reach += (extent - 1) * stride;
  }
  return true;
}

absl::Status CheckBuffer(const Transfer& transfer) {
  const BoxRef& box = transfer.box;
  if (transfer.buffer_strides == nullptr) {
    if (transfer.buffer_size == box.size()) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("box ", FormatBox(box), " has ", box.size(),
                                                   " elements, but the buffer has ",
                                                   transfer.buffer_size));
  }
  const CoordSpan strides(transfer.buffer_strides, box.dims);
  const auto refuse = [&](const auto&... cause) {
    return absl::InvalidArgumentError(absl::StrCat("box ", FormatBox(box), " with buffer strides ",
                                                   FormatIndex(strides), cause...));
  };
  if (box.size() == 0) return absl::OkStatus();
  if (std::ranges::min(strides) < 1) return refuse(": strides must be positive");
  if (const int64_t reach = Reach(box, strides.data()); reach > transfer.buffer_size) {
    return refuse(" spans ", reach, " elements, but the buffer has ", transfer.buffer_size);
  }
  if (transfer.access.results != nullptr && !StridesNest(box, strides.data())) {
    return refuse(": its rows would overlap in the buffer");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<ArrayCore>> ArrayCore::Create(const Team& team,
                                                             const absl::StatusOr<Layout>& plain,
                                                             const Spec& spec) {
  const absl::StatusOr<Layout> layout = plain.ok() ? plain->WithGhosts(spec.ghosts) : plain;
  TeamState& state = StateOf(team);
  std::string arguments = absl::StrCat("of ", spec.type.ToString(), " elements with ",
                                       layout.ok() ? layout->ToString() : "");
  if (spec.fill != nullptr) absl::StrAppend(&arguments, " filled with ", spec.fill_text);
  for (int d = 0; d < kMaxDimensions; ++d) {
    if (spec.periodic[d]) absl::StrAppend(&arguments, " periodic in ", d);
  }
  const absl::Status own =
      layout.ok() ? CheckLayout(*layout, spec.type, team.size()) : layout.status();
  GARRAY_ASSIGN_OR_RETURN(Label label,
                          Label::Agree(team, "Array::Create", "array", spec.name, arguments, own));
  GARRAY_ASSIGN_OR_RETURN(std::shared_ptr<const Watch> watch, Watch::Create(label));

  const auto block_size = [&](int rank) { return layout->StoredSize(rank); };
  GARRAY_ASSIGN_OR_RETURN(
      std::shared_ptr<Window> window,
      Window::Create(state, {.subject = label.subject(),
                             .type = spec.type,
                             .block_size = block_size,
                             .fill = spec.fill,
                             .prefer_flat = layout->dims() == 1 && layout->contiguous() &&
                                            !layout->has_ghosts()}));
  std::unique_ptr<ArrayCore> core(
      new ArrayCore(std::move(label), *layout, spec, std::move(window)));
  if (watch != nullptr) {
    core->monitor_ =
        std::make_unique<Monitor>(core->label_, std::move(watch), *layout, *core->window_);
  }
  return core;
}

ArrayCore::ArrayCore(Label label, Layout layout, const Spec& spec, std::shared_ptr<Window> window)
    : layout_(std::move(layout)),
      label_(std::move(label)),
      window_(std::move(window)),
      own_bytes_(layout_.StoredSize(team().rank()) * window_->type().size),
      periodic_(spec.periodic) {}

ArrayCore::~ArrayCore() = default;

const Watch* ArrayCore::watch() const { return monitor_ ? &monitor_->watch() : nullptr; }

void ArrayCore::StopChecking() {
  if (monitor_) monitor_->StopChecking();
}

void ArrayCore::Count(int owner, int64_t operations, int64_t elements) const {
  if (monitor_) monitor_->watch().Count(owner, operations, elements * window_->type().size);
}

absl::Status ArrayCore::Check(const Transfer& transfer) const {
  GARRAY_RETURN_IF_ERROR(CheckOpen());
  GARRAY_RETURN_IF_ERROR(transfer.wraps ? CheckWrapping(transfer) : layout_.CheckBox(transfer.box));
  if (transfer.access.atomic()) GARRAY_RETURN_IF_ERROR(window_->Check(transfer.access));
  return CheckBuffer(transfer);
}

absl::Status ArrayCore::Refuse(const absl::Status& error) const {
  FlushProcess();
  return Blame(error);
}

absl::Status ArrayCore::Run(const Transfer& transfer) const {
  if (const absl::Status status = Check(transfer); !status.ok()) return Refuse(status);
  if (transfer.box.size() == 0) return absl::OkStatus();
  const Coords dense = DenseStrides(transfer.box);
  const int64_t* strides = transfer.buffer_strides ? transfer.buffer_strides : dense.data();
  if (BufferOverlapsBox(transfer, strides)) [[unlikely]] {
    RunThroughCopy(transfer, strides);
  } else {
    Split(transfer, strides);
  }
  return absl::OkStatus();
}

void ArrayCore::Split(const Transfer& transfer, const int64_t* strides) const {
  if (transfer.wraps) return SplitWrapping(transfer, strides);
  if (monitor_) [[unlikely]]
    return SplitMonitored(transfer, strides);
  const Access& access = transfer.access;
  // Off-node work starts first, and travels while the copies within the node are made.
  absl::InlinedVector<int, 8> targets;
  bool any_direct = window_->one_node();
  if (!any_direct) {
    layout_.Split(transfer.box, strides, [&](const Patch& patch) {
      if (window_->NeedsNetwork(access, patch.rank)) {
        window_->Start(access, patch, transfer.request);
        targets.push_back(patch.rank);
      } else {
        any_direct = true;
      }
    });
  }
  if (any_direct) {
    layout_.Split(transfer.box, strides, [&](const Patch& patch) {
      if (!window_->NeedsNetwork(access, patch.rank)) window_->Start(access, patch);
    });
  }
  if (!transfer.blocking) return;
  if (targets.size() > 1) {
    std::ranges::sort(targets);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());
  }
  window_->Flush(targets);
}

void ArrayCore::SplitMonitored(const Transfer& transfer, const int64_t* strides) const {
  absl::InlinedVector<Patch, 2> patches;
  layout_.Split(transfer.box, strides, [&](const Patch& patch) { patches.push_back(patch); });
  monitor_->Run(transfer.access, patches, {transfer.caller, transfer.blocking, transfer.request});
}

// Whether a buffer is part of this rank's block near elements of the box, or of the other buffer.
bool ArrayCore::BufferOverlapsBox(const Transfer& transfer, const int64_t* strides) const {
  const int64_t size = window_->type().size;
  const int64_t bytes = Reach(transfer.box, strides) * size;
  const auto touches = [&](const void* memory, int64_t memory_bytes) {
    const auto overlaps = [&](const void* buffer) {
      return buffer != nullptr && Overlap(buffer, bytes, memory, memory_bytes);
    };
    return overlaps(transfer.access.values) || overlaps(transfer.access.results);
  };
  const Access& access = transfer.access;
  if (access.values != nullptr && access.results != nullptr &&
      Overlap(access.values, bytes, access.results, bytes)) {
    return true;
  }
  const std::byte* block = window_->Direct(team().rank());
  if (!touches(block, own_bytes_)) return false;
  if (transfer.wraps) return true;
  bool overlaps = false;
  layout_.Split(transfer.box, strides, [&](const Patch& patch) {
    overlaps |= patch.rank == team().rank() &&
                touches(block + (patch.offset * size), (patch.end() - patch.offset) * size);
  });
  return overlaps;
}

// Reads all values before it writes any element, and writes the results last.
void ArrayCore::RunThroughCopy(const Transfer& transfer, const int64_t* strides) const {
  const ElementType type = window_->type();
  const Access& access = transfer.access;
  const Coords dense = DenseStrides(transfer.box);
  Patch whole(team().rank(), 0);
  for (int d = transfer.box.dims - 1; d >= 0; --d) {
    whole.Nest({transfer.box.extent(d), dense[d], strides[d]});
  }
  std::vector<std::byte> values(access.values != nullptr ? whole.size() * type.size : 0);
  std::vector<std::byte> results(access.results != nullptr ? whole.size() * type.size : 0);
  Transfer copy = {
      .access = access, .box = transfer.box, .wraps = transfer.wraps, .caller = transfer.caller};
  if (access.values != nullptr) {
    CopyDirect({.kind = Access::Kind::kPut, .values = access.values}, type, whole, values.data());
    copy.access.values = values.data();
  }
  if (access.results != nullptr) copy.access.results = results.data();
  Split(copy, dense.data());
  if (access.results != nullptr) {
    CopyDirect({.kind = Access::Kind::kGet, .results = access.results}, type, whole,
               results.data());
  }
}

absl::Status ArrayCore::CheckElement(const int64_t* index, const Access& access) const {
  absl::Status status = CheckOpen();
  if (const CoordSpan coordinates(index, layout_.dims()); !layout_.Contains(coordinates)) {
    status.Update(absl::OutOfRangeError(layout_.DescribeOutside(coordinates)));
  }
  status.Update(window_->Check(access));
  return Blame(status);
}

Location ArrayCore::LocateOrDie(const int64_t* index, const Access& access) const {
  if (const absl::Status status = CheckElement(index, access); !status.ok())
    Fatal(status.message());
  return layout_.Locate(CoordSpan(index, layout_.dims()));
}

void ArrayCore::RunOnElement(const Access& access, const int64_t* index, bool blocking,
                             Caller caller) const {
  const Location location = LocateOrDie(index, access);
  if (monitor_) {
    const Patch patch(location.rank, location.offset);
    monitor_->Run(access, {&patch, 1},
                  {.caller = caller, .blocking = blocking, .copy_values = !blocking});
  } else if (blocking && window_->NeedsNetwork(access, location.rank)) {
    window_->ApplyRemote(access, location.rank, location.offset);
  } else {
    window_->Start(access, Patch(location.rank, location.offset), nullptr, /*copy_values=*/true);
  }
}

void ArrayCore::CompareExchange(const int64_t* index, const void* expected, const void* desired,
                                void* result, Caller caller) const {
  const Location location = LocateOrDie(index, {});
  const auto perform = [&] {
    window_->CompareExchange(location.rank, location.offset, expected, desired, result);
  };
  if (!monitor_) return perform();
  Count(location.rank, 1, 1);
  if (!window_->one_node()) watch()->CountRoundTrip();
  monitor_->Observe(
      Use(Use::kCompareExchange), /*fetches=*/true, caller,
      [&](Monitor::Visit visit) { visit(location.rank, location.offset, 1); }, perform);
}

std::byte* ArrayCore::OwnBlock() const {
  Require(CheckOpen());
  return window_->Direct(team().rank());
}

bool ArrayCore::InOwnBlock(const void* memory, int64_t bytes) const {
  return Overlap(memory, bytes, window_->Direct(team().rank()), own_bytes_);
}

void ArrayCore::BeginFlush(std::optional<int> rank) const {
  if (const absl::Status fits = internal::CheckRank(team(), rank.value_or(0)); !fits.ok()) {
    Fatal(absl::StrCat("cannot flush: ", Blame(fits).message()));
  }
  if (monitor_) monitor_->watch().CountFlush();
}

void ArrayCore::Flush(std::optional<int> rank) const {
  BeginFlush(rank);
  if (monitor_) monitor_->Flush(rank);
  rank ? window_->Flush({&*rank, 1}) : window_->FlushAll();
}

void ArrayCore::Drop() const {
  if (InForkedChild()) return;
  if (monitor_) monitor_->Flush(std::nullopt);
  window_->FlushAll();
}

void ArrayCore::FlushLocal(std::optional<int> rank) const {
  BeginFlush(rank);
  if (monitor_) monitor_->FlushLocal(rank);
  rank ? window_->FlushLocal(*rank) : window_->FlushLocalAll();
}

}  // namespace garray::internal
