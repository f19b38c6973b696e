// AnyArray's creation, and the calls that move no element.
#include "garray/array/any_array.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/layout/any_box.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"

namespace garray {
namespace internal {
namespace {

// Completes `spec` from `options`, for an array of so many `dims`. It borrows `fill`.
absl::Status ReadOptions(const AnyArrayOptions& options, int dims, AnyValue& fill,
                         ArrayCore::Spec& spec) {
  GARRAY_RETURN_IF_ERROR(CheckFixedSize(spec.type));
  if (!options.ghosts.empty())
    GARRAY_RETURN_IF_ERROR(CheckDimensions("ghosts", options.ghosts, dims));
  spec.ghosts = options.ghosts;
  if (!options.periodic.empty() && std::ssize(options.periodic) != dims) {
    return absl::InvalidArgumentError(absl::StrCat("`periodic` is ", options.periodic.size(),
                                                   "-dimensional, not ", dims, "-dimensional"));
  }
  std::ranges::copy(options.periodic, spec.periodic.begin());
  if (options.fill) {
    GARRAY_ASSIGN_OR_RETURN(fill, options.fill->ConvertTo(spec.type));
    spec.fill = fill.data();
    // Equal structs may differ in their padding.
    if (spec.type.kind != ElementKind::kOpaque)
      spec.fill_text = "bytes " + HexBytes(fill.data(), spec.type.size);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace internal

absl::StatusOr<AnyArray> AnyArray::Make(const Team& team, ElementType type,
                                        absl::StatusOr<internal::Layout> layout,
                                        const Options& options) {
  internal::ArrayCore::Spec spec = {.name = options.name, .type = type};
  AnyValue fill;
  if (layout.ok()) {
    if (absl::Status read = internal::ReadOptions(options, layout->dims(), fill, spec); !read.ok())
      layout = read;
  }
  GARRAY_ASSIGN_OR_RETURN(auto core, internal::ArrayCore::Create(team, layout, spec));
  return AnyArray(std::move(core));
}

absl::StatusOr<AnyArray> AnyArray::Create(const Team& team, ElementType type, const AnyIndex& shape,
                                          const Options& options) {
  return Make(team, type, internal::Layout::OnRanks(shape, {}, team.size()), options);
}

absl::StatusOr<AnyArray> AnyArray::Create(const Team& team, ElementType type,
                                          const AnyDistribution& distribution,
                                          const Options& options) {
  return Make(team, type, distribution.layout_, options);
}

absl::StatusOr<AnyArray> AnyArray::CreateLike(const AnyArray& other, ElementType type,
                                              std::string name, std::optional<AnyValue> fill) {
  Options options = {std::move(name), std::move(fill)};
  for (int d = 0; d < other.dims(); ++d) {
    options.ghosts.push_back(other.core_->layout().ghosts()[d]);
    options.periodic.push_back(other.core_->periodic(d));
  }
  return Create(other.team(), type, other.distribution(), options);
}

absl::Status AnyArray::CheckIs(ElementType asked, int asked_dims) const {
  if (asked == type() && asked_dims == dims()) return absl::OkStatus();
  return core_->Blame(absl::InvalidArgumentError(
      absl::StrCat("it is a ", dims(), "-dimensional array of ", type().ToString(), ", not a ",
                   asked_dims, "-dimensional array of ", asked.ToString())));
}

absl::StatusOr<AnyLocalView> AnyArray::Local() const {
  GARRAY_RETURN_IF_ERROR(core_->Blame(core_->CheckOpen()));
  return AnyLocalView(type(), core_->OwnBlock(), core_->layout(), team().rank());
}

absl::Status AnyArray::Flush(int rank) const {
  GARRAY_RETURN_IF_ERROR(core_->CheckRank(rank));
  core_->Flush(rank);
  return absl::OkStatus();
}

absl::Status AnyArray::FlushLocal(int rank) const {
  GARRAY_RETURN_IF_ERROR(core_->CheckRank(rank));
  core_->FlushLocal(rank);
  return absl::OkStatus();
}

}  // namespace garray
