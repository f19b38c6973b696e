// The C API of arrays: their creation and their distribution.
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/handles.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"

namespace garray::internal::c {
namespace {

static_assert(GARRAY_MAX_DIMENSIONS == kMaxDimensions);

absl::StatusOr<Layout> ToLayout(int dims, const int64_t* shape, const garray_array_options& options,
                                int ranks) {
  if (dims < 1 || dims > kMaxDimensions) {
    return absl::InvalidArgumentError(
        absl::StrCat("an array has 1 to ", kMaxDimensions, " dimensions, not ", dims));
  }
  GARRAY_RETURN_IF_ERROR(Check("garray_array_create", {{"shape", shape}}));
  const auto list = [&](const int64_t* values) { return CoordSpan(values, values ? dims : 0); };
  if (options.boundaries == nullptr) {
    return options.grid == nullptr
               ? Layout::OnRanks(list(shape), list(options.block), ranks)
               : Layout::OnGrid(list(shape), list(options.block), list(options.grid));
  }
  if (options.grid == nullptr || options.block != nullptr) {
    return absl::InvalidArgumentError("boundaries go with a grid, and with no block");
  }
  std::vector<std::vector<int64_t>> cuts;
  for (int d = 0; d < dims; ++d) {
    const int64_t parts = options.grid[d];
    if (parts < 1 || parts > ranks || options.boundaries[d] == nullptr ||
        options.boundaries[d][parts] != shape[d]) {
      return absl::InvalidArgumentError(absl::StrCat(
          "dimension ", d, " needs 1 to ", ranks, " ranks, and boundaries that end at ", shape[d]));
    }
    cuts.emplace_back(options.boundaries[d], options.boundaries[d] + parts + 1);
  }
  return Layout::Irregular(dims, cuts);
}

}  // namespace

extern "C" {

garray_code garray_array_create(const garray_team* team, garray_type type, int dims,
                                const int64_t* shape, const garray_array_options* options,
                                garray_array** array) {
  const char* const name = __func__;
  return Call(name, {{"team", team}}, [&] {
    const garray_array_options chosen = options != nullptr ? *options : garray_array_options{};
    const absl::StatusOr<ElementType> element = ToType(type, chosen.element_bytes);
    absl::Status own = Check(name, {{"array", array}});
    own.Update(element.status());
    const absl::StatusOr<Layout> layout =
        own.ok() ? ToLayout(dims, shape, chosen, team->team.size()) : own;
    const Coords no_ghosts = {};
    ArrayCore::Spec spec = {.name = NameOrNone(chosen.name),
                            .type = element.value_or(kElementType<char>),
                            .fill = chosen.fill,
                            .ghosts = CoordSpan(no_ghosts).first(layout.ok() ? dims : 0)};
    if (layout.ok() && chosen.fill != nullptr && spec.type.is_number()) {
      spec.fill_text = "bytes " + HexBytes(chosen.fill, spec.type.size);
    }
    GARRAY_ASSIGN_OR_RETURN(auto core, ArrayCore::Create(team->team, layout, spec));
    *array = new garray_array{std::move(core)};
    return absl::OkStatus();
  });
}

garray_code garray_array_free(garray_array* array) {
  return Call(__func__, {{"array", array}}, [&] { return array->core->Free(); });
}

void garray_array_destroy(garray_array* array) { delete array; }

int garray_array_dims(const garray_array* array) {
  return array == nullptr ? -1 : array->core->layout().dims();
}

garray_code garray_array_shape(const garray_array* array, int64_t* shape) {
  return Call(__func__, {{"array", array}, {"shape", shape}}, [&] {
    std::ranges::copy(array->core->layout().shape(), shape);
    return absl::OkStatus();
  });
}

garray_code garray_array_locate(const garray_array* array, const int64_t* index, int* rank,
                                int64_t* offset) {
  return Call(__func__, {{"array", array}, {"index", index}, {"rank", rank}, {"offset", offset}},
              [&] {
                GARRAY_RETURN_IF_ERROR(array->core->CheckElement(index));
                const Layout& layout = array->core->layout();
                const Location location = layout.Locate(CoordSpan(index, layout.dims()));
                *rank = location.rank;
                *offset = location.offset;
                return absl::OkStatus();
              });
}

garray_code garray_array_global_index(const garray_array* array, int rank, int64_t offset,
                                      int64_t* index) {
  return Call(__func__, {{"array", array}, {"index", index}}, [&] {
    GARRAY_RETURN_IF_ERROR(array->core->CheckRank(rank));
    const Layout& layout = array->core->layout();
    if (offset < 0 || offset >= layout.LocalSize(rank)) {
      return array->core->Blame(
          absl::OutOfRangeError(absl::StrCat("offset ", offset, " is outside the ",
                                             layout.LocalSize(rank), " elements of rank ", rank)));
    }
    std::copy_n(layout.GlobalIndex({rank, offset}).begin(), layout.dims(), index);
    return absl::OkStatus();
  });
}

garray_code garray_array_local_shape(const garray_array* array, int rank, int64_t* shape) {
  return Call(__func__, {{"array", array}, {"shape", shape}}, [&] {
    GARRAY_RETURN_IF_ERROR(array->core->CheckRank(rank));
    const Layout& layout = array->core->layout();
    std::copy_n(layout.LocalShape(rank).begin(), layout.dims(), shape);
    return absl::OkStatus();
  });
}

garray_code garray_array_owned(const garray_array* array, int rank, garray_box* boxes,
                               int64_t capacity, int64_t* count) {
  return Call(__func__, {{"array", array}, {"boxes", boxes, capacity}, {"count", count}}, [&] {
    GARRAY_RETURN_IF_ERROR(array->core->CheckRank(rank));
    *count = 0;
    array->core->layout().ForEachOwned(rank, [&](const BoxRef& box) {
      if (++*count > capacity) return;
      garray_box& out = boxes[*count - 1] = {};
      std::copy_n(box.lo, box.dims, out.lo);
      std::copy_n(box.hi, box.dims, out.hi);
      std::copy_n(box.step, box.dims, out.step);
    });
    return absl::OkStatus();
  });
}

garray_code garray_array_local(garray_array* array, void** elements, int64_t* count) {
  return Call(__func__, {{"array", array}, {"elements", elements}, {"count", count}}, [&] {
    const ArrayCore& core = *array->core;
    GARRAY_RETURN_IF_ERROR(core.Blame(core.CheckOpen()));
    *elements = core.OwnBlock();
    *count = core.layout().LocalSize(core.team().rank());
    return absl::OkStatus();
  });
}

}  // extern "C"
}  // namespace garray::internal::c
