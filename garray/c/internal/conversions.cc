#include "garray/c/internal/conversions.h"

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"

namespace garray::internal::c {

static_assert(GARRAY_MAX_DIMENSIONS == kMaxDimensions);
static_assert(GARRAY_REPLACE == static_cast<int>(Op::kReplace));
static_assert(GARRAY_STRING - GARRAY_INT8 == static_cast<int>(ElementKind::kString));

absl::StatusOr<Op> ToOp(garray_op op) {
  if (op >= GARRAY_SUM && op <= GARRAY_REPLACE) return static_cast<Op>(op);
  return absl::InvalidArgumentError(absl::StrCat(op, " is no garray_op"));
}

absl::StatusOr<ElementType> ToType(garray_type type, int64_t opaque_bytes) {
  if (type < GARRAY_INT8 || type > GARRAY_STRING) {
    return absl::InvalidArgumentError(absl::StrCat(type, " is no garray_type"));
  }
  const bool opaque = type == GARRAY_OPAQUE;
  ElementType element = {static_cast<ElementKind>(type - GARRAY_INT8), opaque ? opaque_bytes : 1};
  WithNumberType(element.kind, [&](auto zero) { element.size = sizeof(zero); });
  if (element.size < 1 || element.size > 1 << 24 ||
      (opaque_bytes != 0 && opaque_bytes != element.size)) {
    return absl::InvalidArgumentError(
        absl::StrCat("element_bytes is ", opaque_bytes, ", and must be ",
                     opaque ? "from 1 to 2^24 for GARRAY_OPAQUE" : "0 for " + element.ToString()));
  }
  return element;
}

garray_type FromType(ElementType type) { return GARRAY_INT8 + static_cast<int>(type.kind); }

AnyBox ToBox(const garray_array* array, const garray_box* box) {
  if (box == nullptr) return array->body.bounds();
  const int dims = array->body.dims();
  AnyIndex step = ToIndex(box->step, dims);
  std::ranges::replace(step, 0, 1);
  return {ToIndex(box->lo, dims), ToIndex(box->hi, dims), std::move(step)};
}

absl::StatusOr<AnyDistribution> ToDistribution(const garray_array_options& options,
                                               const AnyIndex& shape, int ranks) {
  const auto dims = static_cast<int>(shape.size());
  const AnyIndex grid = ToIndex(options.grid, dims);
  const AnyIndex block = ToIndex(options.block, dims);
  if (options.boundaries == nullptr) {
    if (block.empty()) {
      return grid.empty() ? AnyDistribution::Block(shape, ranks)
                          : AnyDistribution::BlockOnGrid(shape, grid);
    }
    return grid.empty() ? AnyDistribution::BlockCyclic(shape, block, ranks)
                        : AnyDistribution::BlockCyclicOnGrid(shape, block, grid);
  }
  if (grid.empty() || !block.empty()) {
    return absl::InvalidArgumentError("boundaries go with a grid, and with no block");
  }
  std::vector<std::vector<int64_t>> cuts;
  for (int d = 0; d < dims; ++d) {
    const int64_t* const given = options.boundaries[d];
    if (grid[d] < 1 || grid[d] > ranks || given == nullptr || given[grid[d]] != shape[d]) {
      return absl::InvalidArgumentError(absl::StrCat(
          "dimension ", d, " needs 1 to ", ranks, " ranks, and boundaries that end at ", shape[d]));
    }
    cuts.emplace_back(given, given + grid[d] + 1);
  }
  return AnyDistribution::Irregular(cuts);
}

AnyArrayOptions ToArrayOptions(const garray_array_options& options, ElementType type, int dims) {
  AnyArrayOptions converted = {.name = NameOrNone(options.name),
                               .ghosts = ToIndex(options.ghosts, dims)};
  if (options.fill != nullptr) converted.fill = AnyValue(type, options.fill);
  if (options.periodic != nullptr)
    converted.periodic.assign(options.periodic, options.periodic + dims);
  return converted;
}

HashMapOptions ToMapOptions(const garray_map_options& options) {
  HashMapOptions converted = {.name = NameOrNone(options.name)};
  if (options.capacity != 0) converted.capacity = options.capacity;
  if (options.string_bytes != 0) converted.string_bytes = options.string_bytes;
  return converted;
}

}  // namespace garray::internal::c

const char* garray_type_name(garray_type type) {
  // What is no garray_type has no kind either.
  const int kind = type < GARRAY_INT8 || type > GARRAY_STRING ? UINT8_MAX : type - GARRAY_INT8;
  return garray::internal::KindName(static_cast<garray::ElementKind>(kind));
}
