#ifndef GARRAY_ARRAY_INTERNAL_ARRAY_CORE_H_
#define GARRAY_ARRAY_INTERNAL_ARRAY_CORE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "garray/array/internal/packed_offsets.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/label.h"
#include "garray/team/team.h"

namespace garray::internal {

class Monitor;
class Watch;

// What an array is, whatever its type: a layout over a window, with a name. Array and AnyArray
// share one. transfer.h, element_access.h and batch.h reach its elements.
class ArrayCore {
 public:
  struct Spec {
    std::string name;
    ElementType type;
    const void* fill;  // One element, or null for zeros.
    std::string fill_text;
    CoordSpan ghosts;
    std::array<bool, kMaxDimensions> periodic;
  };

  // Collective, also where `layout` is an error.
  static absl::StatusOr<std::unique_ptr<ArrayCore>> Create(const Team& team,
                                                           const absl::StatusOr<Layout>& layout,
                                                           const Spec& spec);

  ~ArrayCore();

  const Team& team() const { return label_.team(); }
  const Label& label() const { return label_; }
  const Layout& layout() const { return layout_; }
  ElementType type() const { return window_->type(); }
  PackedOffsets packed_offsets() const { return packed_offsets_; }
  Window& window() const { return *window_; }
  const std::string& name() const { return label_.name(); }
  const std::string& identity() const { return label_.identity(); }

  // Both are null unless the team checks or counts its traffic.
  Monitor* monitor() const { return monitor_.get(); }
  const Watch* watch() const;
  // The window for Array's inlined accesses. In checked mode, or with the traffic report, it is a
  // closed one, so that each takes the slow path.
  const Window& inline_window() const { return monitor_ ? Window::Closed() : *window_; }
  // For the library's own arrays, whose atomics promise no order.
  void StopChecking();
  // Adds elements that a collective moves to or from `owner` to the traffic report.
  void Count(int owner, int64_t operations, int64_t elements) const;

  bool periodic(int d) const { return periodic_[d]; }

  // Whether the program has promised to make no one-sided call on it: see WithoutSyncs. Scopes
  // nest, and `change` is 1 or -1.
  bool sync_free() const { return sync_free_scopes_ > 0; }
  void CountSyncFreeScope(int change);

  // This rank's Layout::Parts and Layout::Strides.
  const std::array<int, kMaxDimensions>& own_parts() const { return own_parts_; }
  const Coords& own_strides() const { return own_strides_; }
  std::byte* OwnBlock() const;
  bool InOwnBlock(const void* memory, int64_t bytes) const;

  // Begins a collective on the array: syncs, and agrees on it, on `arguments` and on `own`.
  absl::Status Begin(absl::string_view operation, absl::string_view arguments,
                     const absl::Status& own) const {
    return label_.Begin(operation, arguments, window_->open() ? own : window_->CheckOpen());
  }

  // Returns OutOfRange if `rank` is not in the team.
  absl::Status CheckRank(int rank) const { return Blame(internal::CheckRank(team(), rank)); }

  // On one rank, or on all. They end the job if `rank` is not in the team.
  void Flush(std::optional<int> rank) const;
  void FlushLocal(std::optional<int> rank) const;
  // Completes this rank's operations when one of the program's handles is destroyed.
  void Drop() const;

  absl::Status Free() { return Window::FreeAll(label_, {window_.get()}, "Array::Free"); }

  // `status` with the array's name and this rank in its message.
  absl::Status Blame(const absl::Status& status) const { return label_.Blame(status); }
  // The same for a transfer's error. It first completes all earlier transfers, so that the caller
  // may return the error and free the buffers that those borrow.
  absl::Status Refuse(const absl::Status& error) const;
  // Ends the job unless `status` is OK.
  void Require(const absl::Status& status) const { label_.Require(status); }
  // Returns FailedPrecondition if the array has been freed.
  absl::Status CheckOpen() const { return window_->CheckOpen(); }

 private:
  ArrayCore(Label label, Layout layout, const Spec& spec, std::shared_ptr<Window> window);

  void BeginFlush(std::optional<int> rank) const;

  Layout layout_;
  Label label_;  // Its team outlives `window_`.
  std::shared_ptr<Window> window_;
  std::unique_ptr<Monitor> monitor_;
  int64_t own_bytes_;
  PackedOffsets packed_offsets_;
  std::array<bool, kMaxDimensions> periodic_;
  std::array<int, kMaxDimensions> own_parts_;
  Coords own_strides_;
  int sync_free_scopes_ = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_ARRAY_CORE_H_
