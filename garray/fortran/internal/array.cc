// The module's arrays: their creation, their blocks and their ghost cells.
#include <ISO_Fortran_binding.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/conversions.h"
#include "garray/fortran/internal/argument.h"
#include "garray/fortran/internal/calls.h"

namespace garray::internal::fortran {

using HeldHalo = Held<garray_halo>;

namespace {

// The arguments of garray_create, in C's terms.
struct Blueprint {
  // `starts` has the first index of each block, one of Fortran's dimensions after another.
  absl::Status Cut(const Argument& starts) {
    if (!starts.present()) return absl::OkStatus();
    if (grid.empty() || std::ranges::min(grid) < 1)
      return starts.Mistake("goes with a positive `grid`");
    int64_t count = 0;
    for (const int64_t parts : grid) count += std::min<int64_t>(parts, INT32_MAX);
    GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> firsts, starts.Integers(count));
    auto next = firsts.begin();
    for (size_t d = grid.size(); d-- > 0;) {
      while (std::ssize(cuts[d]) < grid[d]) cuts[d].push_back(std::max<int64_t>(*next++, 0) - 1);
      cuts[d].push_back(shape[d]);
      if (cuts[d][0] != 0 || !std::ranges::is_sorted(cuts[d]))
        return starts.Mistake(
            "begins each dimension with 1, never falls there, and stays within its extent plus 1");
      boundaries[d] = cuts[d].data();
    }
    return absl::OkStatus();
  }

  garray_array_options Options() const {
    const auto or_null = [](const AnyIndex& index) {
      return index.empty() ? nullptr : index.data();
    };
    return {.name = name.c_str(),
            .fill = fill.type().size > 0 ? fill.data() : nullptr,
            .grid = or_null(grid),
            .block = or_null(block),
            .boundaries = cuts[0].empty() ? nullptr : boundaries.data(),
            .ghosts = or_null(ghosts),
            .periodic = periodic.data()};
  }

  std::string name;
  AnyValue fill;
  AnyIndex shape;
  AnyIndex grid;
  AnyIndex block;
  AnyIndex ghosts;
  std::array<std::vector<int64_t>, kMaxDimensions> cuts;
  std::array<const int64_t*, kMaxDimensions> boundaries = {};
  std::array<bool, kMaxDimensions> periodic = {};
};

const Layout& LayoutOf(const garray_array* array) {
  return AnyArrayAccess::CoreOf(array->body)->layout();
}

void PointAtBlock(const HeldArray* array, Descriptor* block, int* stat) {
  Run("garray_local", stat, [&] {
    GARRAY_ASSIGN_OR_RETURN(garray_array* const handle, array->Whole());
    const Argument pointer("block", block);
    const ElementType type = handle->body.type();
    const int dims = garray_array_dims(handle);
    GARRAY_RETURN_IF_ERROR(pointer.CheckType(type));
    if (block->rank != dims)
      return pointer.Mistake(
          absl::StrCat("has rank ", block->rank, ", but the array has rank ", dims));
    garray_local_view view;
    GARRAY_RETURN_IF_ERROR(Did(garray_array_local_view(handle, &view)));
    const bool empty = std::count(view.shape, view.shape + dims, 0) > 0;
    std::array<CFI_index_t, kMaxDimensions> firsts;
    std::array<CFI_index_t, kMaxDimensions> extents;
    auto* data = static_cast<std::byte*>(view.data);
    for (int d = 0; d < dims; ++d) {
      const int64_t ghosts = empty ? 0 : view.ghosts[d];
      firsts[dims - 1 - d] = LayoutOf(handle).contiguous() ? view.first[d] + 1 - ghosts : 1;
      extents[dims - 1 - d] = view.shape[d] + (2 * ghosts);
      data -= ghosts * view.strides[d] * type.size;
    }
    static std::max_align_t nowhere;  // An empty block may have no address, which a target needs.
    CFI_CDESC_T(CFI_MAX_RANK) storage;
    auto* const target = reinterpret_cast<Descriptor*>(&storage);
    CFI_establish(target, empty ? static_cast<void*>(&nowhere) : data, CFI_attribute_other,
                  CodeOf(type), type.size, block->rank, extents.data());
    return CFI_setpointer(block, target, firsts.data()) == CFI_SUCCESS
               ? absl::OkStatus()
               : pointer.Mistake("cannot be set");
  });
}

void StepHalo(const char* function, const HeldHalo* halo, int* stat,
              garray_code (*step)(garray_halo*)) {
  Run(function, stat, [&] {
    GARRAY_ASSIGN_OR_RETURN(garray_halo* const handle, halo->Get("halo"));
    return Did(step(handle));
  });
}

}  // namespace

extern "C" {

void garray_fortran_create(const HeldTeam* team, const int* type, const Descriptor* shape,
                           HeldArray* array, const Descriptor* name, const Descriptor* fill,
                           const Descriptor* grid, const Descriptor* block,
                           const Descriptor* starts, const Descriptor* ghosts,
                           const Descriptor* periodic, int* stat) {
  *array = {};  // Fortran leaves the default of an intent(out) to the procedure.
  Blueprint plan;
  const auto read = [&] {
    const int64_t dims = Argument("shape", shape).size();
    GARRAY_RETURN_IF_ERROR(CheckDimensionCount(dims));
    plan.name = Argument("name", name).Text();
    GARRAY_ASSIGN_OR_RETURN(const ElementType element, c::ToType(*type));
    if (fill != nullptr)
      GARRAY_RETURN_IF_ERROR(Take(Argument("fill", fill).Value(element), plan.fill));
    GARRAY_ASSIGN_OR_RETURN(plan.shape, Argument("shape", shape).Reversed(dims));
    GARRAY_ASSIGN_OR_RETURN(plan.grid, Argument("grid", grid).Reversed(dims));
    GARRAY_ASSIGN_OR_RETURN(plan.block, Argument("block", block).Reversed(dims));
    GARRAY_ASSIGN_OR_RETURN(plan.ghosts, Argument("ghosts", ghosts).Reversed(dims));
    GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> wraps,
                            Argument("periodic", periodic).Logicals(dims));
    std::transform(wraps.rbegin(), wraps.rend(), plan.periodic.begin(),
                   [](int64_t flag) { return flag != 0; });
    return plan.Cut(Argument("starts", starts));
  };
  RunTogether(__func__, stat, *team, "garray_array_create", read, [&] {
    const garray_array_options options = plan.Options();
    return Did(garray_array_create(team->handle, *type, static_cast<int>(plan.shape.size()),
                                   plan.shape.data(), &options, &array->handle));
  });
}

void garray_fortran_create_like(const HeldArray* other, HeldArray* array, const int* type,
                                const Descriptor* name, int* stat) {
  *array = {};
  RunTogether(
      __func__, stat, {other}, "garray_array_create_like", [&] { return other->Whole().status(); },
      [&] {
        const std::string text = Argument("name", name).Text();
        const garray_array_options options = {.name = text.c_str()};
        return Did(garray_array_create_like(
            other->handle, Or(type, garray_array_type(other->handle)), &options, &array->handle));
      });
}

void garray_fortran_free(const HeldArray* array, int* stat) {
  RunTogether(
      __func__, stat, {array}, "Array::Free", [&] { return array->Whole().status(); },
      [&] { return Did(garray_array_free(array->handle)); });
}

void garray_fortran_destroy_array(HeldArray* array) {
  if (array->extent == HeldArray::Extent::kWhole) garray_array_destroy(array->handle);
  *array = {};
}

void garray_fortran_shape(const HeldArray* array, const Descriptor* shape, int* stat) {
  Run(__func__, stat, [&] {
    GARRAY_ASSIGN_OR_RETURN(const garray_array* handle, array->Whole());
    return Argument("shape", shape).SetReversed(handle->body.shape());
  });
}

void garray_fortran_owned(const HeldArray* array, const int* rank, const Descriptor* lo,
                          const Descriptor* hi, int* stat) {
  Run(__func__, stat, [&] {
    GARRAY_ASSIGN_OR_RETURN(const garray_array* handle, array->Whole());
    if (!LayoutOf(handle).contiguous())
      return absl::FailedPreconditionError(
          "the array's blocks are dealt round, so a rank has no one box");
    garray_box box = {};
    int64_t count = 0;
    GARRAY_RETURN_IF_ERROR(Did(garray_array_owned(handle, *rank, &box, 1, &count)));
    const int dims = garray_array_dims(handle);
    GARRAY_RETURN_IF_ERROR(Argument("lo", lo).SetReversed(c::ToIndex(box.lo, dims), 1));
    return Argument("hi", hi).SetReversed(c::ToIndex(box.hi, dims));
  });
}

void garray_fortran_owner(const HeldArray* array, const Descriptor* index, int* rank, int* stat) {
  Run(__func__, stat, [&] {
    GARRAY_ASSIGN_OR_RETURN(const garray_array* handle, array->Whole());
    GARRAY_ASSIGN_OR_RETURN(const AnyIndex at, ReadIndex(handle, index));
    int64_t offset = 0;
    return Did(garray_array_locate(handle, at.data(), rank, &offset));
  });
}

// A pointer needs a type, and each type's interface a name of its own.
#define GARRAY_DEFINE_LOCAL(type)                                                          \
  void garray_fortran_local_##type(const HeldArray* array, Descriptor* block, int* stat) { \
    PointAtBlock(array, block, stat);                                                      \
  }
GARRAY_DEFINE_LOCAL(int32)
GARRAY_DEFINE_LOCAL(int64)
GARRAY_DEFINE_LOCAL(float)
GARRAY_DEFINE_LOCAL(double)
GARRAY_DEFINE_LOCAL(complex_float)
GARRAY_DEFINE_LOCAL(complex_double)
#undef GARRAY_DEFINE_LOCAL

void garray_fortran_halo_create(const HeldArray* array, HeldHalo* halo, const Descriptor* corners,
                                int* stat) {
  *halo = {};
  bool all = true;
  const auto read = [&] {
    GARRAY_RETURN_IF_ERROR(array->Whole().status());
    return Take(Argument("corners", corners).Flag(true), all);
  };
  RunTogether(__func__, stat, {array}, "garray_halo_create", read, [&] {
    const garray_halo_options options = {.faces_only = !all};
    return Did(garray_halo_create(array->handle, &options, &halo->handle));
  });
}

void garray_fortran_halo_update(const HeldHalo* halo, int* stat) {
  StepHalo(__func__, halo, stat, garray_halo_update);
}

void garray_fortran_halo_start(const HeldHalo* halo, int* stat) {
  StepHalo(__func__, halo, stat, garray_halo_start);
}

void garray_fortran_halo_wait(const HeldHalo* halo, int* stat) {
  StepHalo(__func__, halo, stat, garray_halo_wait);
}

void garray_fortran_destroy_halo(HeldHalo* halo) {
  garray_halo_destroy(std::exchange(halo->handle, nullptr));
}

}  // extern "C"
}  // namespace garray::internal::fortran
