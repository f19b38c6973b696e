// The C API of the whole-array algorithms. All are collective, and begin and end with a sync.
//
// An operand is an array and a box of it, or NULL for all of it. Operands have one team, one type
// and one shape, and any distributions. A value or a result is one element, except for a norm. A
// rank that does not want a result passes NULL for it.
#ifndef GARRAY_C_ALGORITHMS_H_
#define GARRAY_C_ALGORITHMS_H_

#include <stdint.h>

#include "garray/c/array.h"
#include "garray/c/base.h"
#include "garray/c/team.h"

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming)

// ---- For any type. ----

garray_code garray_fill(garray_array* array, const garray_box* box, const void* value);
// The two need only have as many elements, and may overlap.
garray_code garray_copy(const garray_array* source, const garray_box* source_box,
                        garray_array* destination, const garray_box* destination_box);
// Dimension d of the destination is dimension axes[d] of the source.
garray_code garray_permute(const garray_array* source, const garray_box* source_box,
                           garray_array* destination, const garray_box* destination_box,
                           const int64_t* axes);
garray_code garray_transpose(const garray_array* source, const garray_box* source_box,
                             garray_array* destination, const garray_box* destination_box);
// Collective over the larger team. The ranks outside the sub-teams pass NULL for their array.
garray_code garray_copy_to_sub_team(const garray_array* source, const garray_box* source_box,
                                    garray_array* destination, const garray_box* destination_box);
garray_code garray_copy_from_sub_team(const garray_array* source, const garray_box* source_box,
                                      garray_array* destination, const garray_box* destination_box);
// Between the elements that `mask`, of bools or integers, picks and the start of `packed`, which
// may have any shape. They set `count` to how many there are.
garray_code garray_pack(const garray_array* source, const garray_box* source_box,
                        const garray_array* mask, const garray_box* mask_box, garray_array* packed,
                        const garray_box* packed_box, int64_t* count);
garray_code garray_unpack(const garray_array* packed, const garray_box* packed_box,
                          const garray_array* mask, const garray_box* mask_box,
                          garray_array* destination, const garray_box* destination_box,
                          int64_t* count);

// Calls `body` between two syncs, with the promise that no rank makes a one-sided call on the
// `count` `arrays` meanwhile. The algorithms on those then leave out the syncs that they can.
garray_code garray_without_syncs(const garray_team* team, const garray_array* const* arrays,
                                 int64_t count, garray_code (*body)(void* context), void* context);

// ---- For numbers. ----

// x *= alpha, and y += alpha * x.
garray_code garray_scale(garray_array* array, const garray_box* box, const void* alpha);
garray_code garray_axpy(const void* alpha, const garray_array* x, const garray_box* x_box,
                        garray_array* y, const garray_box* y_box);

// Integers wrap round in their own type. The reproducible sum is for the other numbers.
garray_code garray_sum(const garray_array* array, const garray_box* box, void* sum);
garray_code garray_reproducible_sum(const garray_array* array, const garray_box* box, void* sum);
garray_code garray_dot(const garray_array* x, const garray_box* x_box, const garray_array* y,
                       const garray_box* y_box, void* dot);
garray_code garray_conjugated_dot(const garray_array* x, const garray_box* x_box,
                                  const garray_array* y, const garray_box* y_box, void* dot);
garray_code garray_norm1(const garray_array* array, const garray_box* box, double* norm);
garray_code garray_norm2(const garray_array* array, const garray_box* box, double* norm);
garray_code garray_norm_inf(const garray_array* array, const garray_box* box, double* norm);

garray_code garray_inclusive_scan(const garray_array* source, const garray_box* source_box,
                                  garray_array* destination, const garray_box* destination_box,
                                  garray_op op);
garray_code garray_exclusive_scan(const garray_array* source, const garray_box* source_box,
                                  garray_array* destination, const garray_box* destination_box,
                                  garray_op op);
// The scan begins anew wherever `heads`, of bools or integers, is not zero.
garray_code garray_segmented_inclusive_scan(const garray_array* source,
                                            const garray_box* source_box, const garray_array* heads,
                                            const garray_box* heads_box, garray_array* destination,
                                            const garray_box* destination_box, garray_op op);
garray_code garray_segmented_exclusive_scan(const garray_array* source,
                                            const garray_box* source_box, const garray_array* heads,
                                            const garray_box* heads_box, garray_array* destination,
                                            const garray_box* destination_box, garray_op op);

// ---- For integers and real numbers. ----

garray_code garray_min(const garray_array* array, const garray_box* box, void* value,
                       int64_t* index);
garray_code garray_max(const garray_array* array, const garray_box* box, void* value,
                       int64_t* index);
// Ascending, in one dimension. The values may have any type.
garray_code garray_sort(garray_array* keys, const garray_box* keys_box);
garray_code garray_sort_by_key(garray_array* keys, const garray_box* keys_box, garray_array* values,
                               const garray_box* values_box);

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // GARRAY_C_ALGORITHMS_H_
