#include "garray/array/internal/array_core.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/list_requests.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/log.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/monitor.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/label.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

absl::Status CheckLayout(const Layout& layout, ElementType type, int ranks) {
  GARRAY_RETURN_IF_ERROR(CheckFixedSize(type));
  if (layout.grid_ranks() > ranks) {
    return absl::InvalidArgumentError(absl::StrCat("the distribution is over ", layout.grid_ranks(),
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

}  // namespace

absl::StatusOr<std::unique_ptr<ArrayCore>> ArrayCore::Create(const Team& team,
                                                             const absl::StatusOr<Layout>& plain,
                                                             const Spec& spec) {
  const absl::StatusOr<Layout> layout =
      plain.ok() ? plain->OnTeam(team.size()).WithGhosts(spec.ghosts) : plain;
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
                                            !layout->has_ghosts(),
                             .answer = AnswerListRequest}));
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
      own_bytes_(layout_.StoredSize(team().rank()) * type().size),
      packed_offsets_(layout_),
      periodic_(spec.periodic),
      own_parts_(layout_.Parts(team().rank())),
      own_strides_(layout_.Strides(team().rank())) {}

ArrayCore::~ArrayCore() = default;

const Watch* ArrayCore::watch() const { return monitor_ ? &monitor_->watch() : nullptr; }

void ArrayCore::StopChecking() {
  if (monitor_) monitor_->StopChecking();
}

void ArrayCore::CountSyncFreeScope(int change) {
  sync_free_scopes_ += change;
  if (monitor_) monitor_->ForbidAccess(sync_free());
}

void ArrayCore::Count(int owner, int64_t operations, int64_t elements) const {
  if (monitor_) monitor_->watch().Count(owner, operations, elements * type().size);
}

absl::Status ArrayCore::Refuse(const absl::Status& error) const {
  FlushProcess();
  return Blame(error);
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
