// The C API of the whole-array algorithms.
#include <algorithm>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {
namespace {

AnySlice ToSlice(const garray_array* array, const garray_box* box) {
  return array->body.Slice(ToBox(array, box));
}

absl::Status SetExtremum(const absl::StatusOr<AnyExtremum>& found, void* value, int64_t* index) {
  if (!found.ok()) return found.status();
  if (index != nullptr) std::ranges::copy(found->index, index);
  return SetBytes(found->value, value);
}

}  // namespace

extern "C" {

garray_code garray_fill(garray_array* array, const garray_box* box, const void* value) {
  return Call(__func__, {{"array", array}},
              [&] { return Fill(ToSlice(array, box), ToValue(array->body.type(), value)); });
}

garray_code garray_copy(const garray_array* source, const garray_box* source_box,
                        garray_array* destination, const garray_box* destination_box) {
  return Call(__func__, {{"source", source}, {"destination", destination}}, [&] {
    return Copy(ToSlice(source, source_box), ToSlice(destination, destination_box));
  });
}

garray_code garray_permute(const garray_array* source, const garray_box* source_box,
                           garray_array* destination, const garray_box* destination_box,
                           const int64_t* axes) {
  return Call(__func__, {{"source", source}, {"destination", destination}}, [&] {
    return Permute(ToSlice(source, source_box), ToSlice(destination, destination_box),
                   ToIndex(axes, destination->body.dims()));
  });
}

garray_code garray_transpose(const garray_array* source, const garray_box* source_box,
                             garray_array* destination, const garray_box* destination_box) {
  return Call(__func__, {{"source", source}, {"destination", destination}}, [&] {
    return Transpose(ToSlice(source, source_box), ToSlice(destination, destination_box));
  });
}

garray_code garray_copy_to_sub_team(const garray_array* source, const garray_box* source_box,
                                    garray_array* destination, const garray_box* destination_box) {
  return Call(__func__, {{"source", source}}, [&] {
    return destination == nullptr
               ? CopyToSubTeam(ToSlice(source, source_box), nullptr)
               : CopyToSubTeam(ToSlice(source, source_box), ToSlice(destination, destination_box));
  });
}

garray_code garray_copy_from_sub_team(const garray_array* source, const garray_box* source_box,
                                      garray_array* destination,
                                      const garray_box* destination_box) {
  return Call(__func__, {{"destination", destination}}, [&] {
    return source == nullptr ? CopyFromSubTeam(nullptr, ToSlice(destination, destination_box))
                             : CopyFromSubTeam(ToSlice(source, source_box),
                                               ToSlice(destination, destination_box));
  });
}

garray_code garray_scale(garray_array* array, const garray_box* box, const void* alpha) {
  return Call(__func__, {{"array", array}}, [&] {
    return garray::Scale(ToSlice(array, box), ToValue(array->body.type(), alpha));
  });
}

garray_code garray_axpy(const void* alpha, const garray_array* x, const garray_box* x_box,
                        garray_array* y, const garray_box* y_box) {
  return Call(__func__, {{"x", x}, {"y", y}}, [&] {
    return Axpy(ToValue(y->body.type(), alpha), ToSlice(x, x_box), ToSlice(y, y_box));
  });
}

garray_code garray_sum(const garray_array* array, const garray_box* box, void* sum) {
  return Call(__func__, {{"array", array}},
              [&] { return SetBytes(Sum(ToSlice(array, box)), sum); });
}

garray_code garray_reproducible_sum(const garray_array* array, const garray_box* box, void* sum) {
  return Call(__func__, {{"array", array}},
              [&] { return SetBytes(ReproducibleSum(ToSlice(array, box)), sum); });
}

garray_code garray_dot(const garray_array* x, const garray_box* x_box, const garray_array* y,
                       const garray_box* y_box, void* dot) {
  return Call(__func__, {{"x", x}, {"y", y}},
              [&] { return SetBytes(Dot(ToSlice(x, x_box), ToSlice(y, y_box)), dot); });
}

garray_code garray_norm1(const garray_array* array, const garray_box* box, double* norm) {
  return Call(__func__, {{"array", array}},
              [&] { return SetResult(Norm1(ToSlice(array, box)), norm); });
}

garray_code garray_norm2(const garray_array* array, const garray_box* box, double* norm) {
  return Call(__func__, {{"array", array}},
              [&] { return SetResult(Norm2(ToSlice(array, box)), norm); });
}

garray_code garray_norm_inf(const garray_array* array, const garray_box* box, double* norm) {
  return Call(__func__, {{"array", array}},
              [&] { return SetResult(NormInf(ToSlice(array, box)), norm); });
}

garray_code garray_inclusive_scan(const garray_array* source, const garray_box* source_box,
                                  garray_array* destination, const garray_box* destination_box,
                                  garray_op op) {
  return Collective(
      __func__, "destination", destination, {{"source", source}},
      [&] {
        return InclusiveScan(ToSlice(source, source_box), ToSlice(destination, destination_box),
                             *ToOp(op));
      },
      ToOp(op).status());
}

garray_code garray_exclusive_scan(const garray_array* source, const garray_box* source_box,
                                  garray_array* destination, const garray_box* destination_box,
                                  garray_op op) {
  return Collective(
      __func__, "destination", destination, {{"source", source}},
      [&] {
        return ExclusiveScan(ToSlice(source, source_box), ToSlice(destination, destination_box),
                             *ToOp(op));
      },
      ToOp(op).status());
}

garray_code garray_min(const garray_array* array, const garray_box* box, void* value,
                       int64_t* index) {
  return Call(__func__, {{"array", array}},
              [&] { return SetExtremum(Min(ToSlice(array, box)), value, index); });
}

garray_code garray_max(const garray_array* array, const garray_box* box, void* value,
                       int64_t* index) {
  return Call(__func__, {{"array", array}},
              [&] { return SetExtremum(Max(ToSlice(array, box)), value, index); });
}

garray_code garray_sort(garray_array* keys, const garray_box* keys_box) {
  return Call(__func__, {{"keys", keys}}, [&] { return Sort(ToSlice(keys, keys_box)); });
}

garray_code garray_sort_by_key(garray_array* keys, const garray_box* keys_box, garray_array* values,
                               const garray_box* values_box) {
  return Call(__func__, {{"keys", keys}, {"values", values}},
              [&] { return SortByKey(ToSlice(keys, keys_box), ToSlice(values, values_box)); });
}

}  // extern "C"
}  // namespace garray::internal::c
