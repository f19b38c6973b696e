// The C API of arrays: their creation, their distribution and their ghost cells.
#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/element_type.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {
namespace {

absl::Status SetIndex(const absl::StatusOr<AnyIndex>& result, int64_t* out) {
  if (result.ok()) std::ranges::copy(*result, out);
  return result.status();
}

}  // namespace

extern "C" {

garray_code garray_array_create(const garray_team* team, garray_type type, int dims,
                                const int64_t* shape, const garray_array_options* options,
                                garray_array** array) {
  const char* const function = __func__;
  return Call(function, {{"team", team}}, [&] {
    const garray_array_options given = OrZeros(options);
    const absl::StatusOr<ElementType> element = ToType(type, given.element_bytes);
    absl::Status own = Check(function, {{"array", array}, {"shape", shape}});
    own.Update(element.status());
    own.Update(CheckDimensionCount(dims));
    const absl::StatusOr<AnyDistribution> distribution =
        own.ok() ? ToDistribution(given, ToIndex(shape, dims), team->body.size()) : own;
    GARRAY_RETURN_IF_ERROR(team->body.Agree(function, "", distribution.status()));
    return SetHandle(AnyArray::Create(team->body, *element, *distribution,
                                      ToArrayOptions(given, *element, dims)),
                     array);
  });
}

garray_code garray_array_create_like(const garray_array* other, garray_type type,
                                     const garray_array_options* options, garray_array** array) {
  const garray_array_options given = OrZeros(options);
  const absl::StatusOr<ElementType> element = ToType(type, given.element_bytes);
  const auto create = [&] {
    const AnyArrayOptions own =
        ToArrayOptions({.name = given.name, .fill = given.fill}, *element, 0);
    return SetHandle(AnyArray::CreateLike(other->body, *element, own.name, own.fill), array);
  };
  return Collective(__func__, "other", other, {{"array", array}}, create, element.status());
}

garray_code garray_array_free(garray_array* array) {
  return Call(__func__, {{"array", array}}, [&] { return array->body.Free(); });
}

void garray_array_destroy(garray_array* array) { delete array; }

garray_type garray_array_type(const garray_array* array) {
  return array == nullptr ? 0 : FromType(array->body.type());
}

int64_t garray_array_element_bytes(const garray_array* array) {
  return array == nullptr ? -1 : array->body.type().size;
}

int64_t garray_array_size(const garray_array* array) {
  return array == nullptr ? -1 : array->body.size();
}

const char* garray_array_name(const garray_array* array) {
  return array == nullptr ? "" : array->body.name().c_str();
}

int garray_array_dims(const garray_array* array) {
  return array == nullptr ? -1 : array->body.dims();
}

garray_code garray_array_shape(const garray_array* array, int64_t* shape) {
  return Call(__func__, {{"array", array}, {"shape", shape}},
              [&] { return SetIndex(array->body.shape(), shape); });
}

garray_code garray_array_locate(const garray_array* array, const int64_t* index, int* rank,
                                int64_t* offset) {
  return Call(
      __func__, {{"array", array}, {"index", index}, {"rank", rank}, {"offset", offset}}, [&] {
        GARRAY_ASSIGN_OR_RETURN(const Location location, array->body.distribution().Locate(
                                                             ToIndex(index, array->body.dims())));
        *rank = location.rank;
        *offset = location.offset;
        return absl::OkStatus();
      });
}

garray_code garray_array_global_index(const garray_array* array, int rank, int64_t offset,
                                      int64_t* index) {
  return Call(__func__, {{"array", array}, {"index", index}}, [&] {
    return SetIndex(array->body.distribution().GlobalIndex({rank, offset}), index);
  });
}

garray_code garray_array_local_shape(const garray_array* array, int rank, int64_t* shape) {
  return Call(__func__, {{"array", array}, {"shape", shape}},
              [&] { return SetIndex(array->body.distribution().LocalShape(rank), shape); });
}

garray_code garray_array_owned(const garray_array* array, int rank, garray_box* boxes,
                               int64_t capacity, int64_t* count) {
  return Call(__func__, {{"array", array}, {"boxes", boxes, capacity}, {"count", count}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const std::vector<AnyBox> owned,
                            array->body.distribution().Owned(rank));
    *count = std::ssize(owned);
    for (int64_t i = 0; i < std::min(*count, capacity); ++i) {
      boxes[i] = {};
      std::ranges::copy(owned[i].lo(), boxes[i].lo);
      std::ranges::copy(owned[i].hi(), boxes[i].hi);
      std::ranges::copy(owned[i].step(), boxes[i].step);
    }
    return absl::OkStatus();
  });
}

garray_code garray_array_local(garray_array* array, void** elements, int64_t* count) {
  return Call(__func__, {{"array", array}, {"elements", elements}, {"count", count}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const AnyLocalView block, array->body.Local());
    for (int d = 1; d < array->body.dims(); ++d) {
      if (block.ghosts()[d] == 0) continue;
      return absl::FailedPreconditionError(
          "ghost cells lie between the block's rows: use garray_array_local_view");
    }
    *elements = block.data();
    *count = block.size();
    return absl::OkStatus();
  });
}

garray_code garray_array_local_view(garray_array* array, garray_local_view* view) {
  return Call(__func__, {{"array", array}, {"view", view}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const AnyLocalView block, array->body.Local());
    *view = {.data = block.data()};
    std::ranges::copy(block.shape(), view->shape);
    std::ranges::copy(block.strides(), view->strides);
    std::ranges::copy(block.ghosts(), view->ghosts);
    for (int d = 0; d < array->body.dims(); ++d) view->first[d] = block.GlobalIndex(d, 0);
    return absl::OkStatus();
  });
}

garray_code garray_halo_create(garray_array* array, const garray_halo_options* options,
                               garray_halo** halo) {
  return Collective(__func__, "array", array, {{"halo", halo}}, [&] {
    return SetHandle(Halo::Create(array->body, {.corners = !OrZeros(options).faces_only}), halo);
  });
}

void garray_halo_destroy(garray_halo* halo) { delete halo; }

garray_code garray_halo_start(garray_halo* halo) {
  return Call(__func__, {{"halo", halo}}, [&] { return halo->body.Start(); });
}

garray_code garray_halo_wait(garray_halo* halo) {
  return Call(__func__, {{"halo", halo}}, [&] { return halo->body.Wait(); });
}

garray_code garray_halo_update(garray_halo* halo) {
  return Call(__func__, {{"halo", halo}}, [&] { return halo->body.Update(); });
}

}  // extern "C"
}  // namespace garray::internal::c
