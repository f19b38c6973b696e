// The C API of the whole-array algorithms.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {
namespace {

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

garray_code garray_pack(const garray_array* source, const garray_box* source_box,
                        const garray_array* mask, const garray_box* mask_box, garray_array* packed,
                        const garray_box* packed_box, int64_t* count) {
  return Call(__func__, {{"source", source}, {"mask", mask}, {"packed", packed}}, [&] {
    return SetResult(
        Pack(ToSlice(source, source_box), ToSlice(mask, mask_box), ToSlice(packed, packed_box)),
        count);
  });
}

garray_code garray_unpack(const garray_array* packed, const garray_box* packed_box,
                          const garray_array* mask, const garray_box* mask_box,
                          garray_array* destination, const garray_box* destination_box,
                          int64_t* count) {
  return Call(__func__, {{"packed", packed}, {"mask", mask}, {"destination", destination}}, [&] {
    return SetResult(Unpack(ToSlice(packed, packed_box), ToSlice(mask, mask_box),
                            ToSlice(destination, destination_box)),
                     count);
  });
}

garray_code garray_without_syncs(const garray_team* team, const garray_array* const* arrays,
                                 int64_t count, garray_code (*body)(void*), void* context) {
  absl::Status own =
      Check(__func__, {{"arrays", arrays, count}, {"body", reinterpret_cast<void*>(body)}});
  for (int64_t i = 0; own.ok() && i < count; ++i) own = Check(__func__, {{"an array", arrays[i]}});
  const auto run = [&] {
    std::vector<CoveredArray> covered;
    covered.reserve(count);
    for (int64_t i = 0; i < count; ++i) covered.emplace_back(arrays[i]->body);
    return WithoutSyncs(team->body, covered, [&] { return ToStatus(body(context)); });
  };
  return Collective(__func__, "team", team, {}, run, own);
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

garray_code garray_conjugated_dot(const garray_array* x, const garray_box* x_box,
                                  const garray_array* y, const garray_box* y_box, void* dot) {
  return Call(__func__, {{"x", x}, {"y", y}},
              [&] { return SetBytes(ConjugatedDot(ToSlice(x, x_box), ToSlice(y, y_box)), dot); });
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

garray_code garray_segmented_inclusive_scan(const garray_array* source,
                                            const garray_box* source_box, const garray_array* heads,
                                            const garray_box* heads_box, garray_array* destination,
                                            const garray_box* destination_box, garray_op op) {
  return Collective(
      __func__, "destination", destination, {{"source", source}, {"heads", heads}},
      [&] {
        return SegmentedInclusiveScan(ToSlice(source, source_box), ToSlice(heads, heads_box),
                                      ToSlice(destination, destination_box), *ToOp(op));
      },
      ToOp(op).status());
}

garray_code garray_segmented_exclusive_scan(const garray_array* source,
                                            const garray_box* source_box, const garray_array* heads,
                                            const garray_box* heads_box, garray_array* destination,
                                            const garray_box* destination_box, garray_op op) {
  return Collective(
      __func__, "destination", destination, {{"source", source}, {"heads", heads}},
      [&] {
        return SegmentedExclusiveScan(ToSlice(source, source_box), ToSlice(heads, heads_box),
                                      ToSlice(destination, destination_box), *ToOp(op));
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
