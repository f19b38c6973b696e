// The C API of access by a list of indices.
#include <cstddef>
#include <cstdint>

#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {
namespace {

AnyArray::Indices ToIndices(const garray_array* array, const int64_t* indices, int64_t count) {
  return {indices, static_cast<size_t>(count * array->body.dims())};
}

AnyArray::Indices ToRows(const int64_t* rows, int64_t count) {
  return {rows, static_cast<size_t>(count)};
}

Request* ToRequest(garray_request* request) {
  return request != nullptr ? &request->body : nullptr;
}

}  // namespace

extern "C" {

garray_code garray_array_gather(const garray_array* array, const int64_t* indices, void* results,
                                int64_t count) {
  const Caller caller = TakeCaller();
  return Call(__func__,
              {{"array", array}, {"indices", indices, count}, {"results", results, count}}, [&] {
                return array->body.Gather(ToIndices(array, indices, count),
                                          ToResults(array, results, count), caller);
              });
}

garray_code garray_array_scatter(garray_array* array, const int64_t* indices, const void* values,
                                 int64_t count) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"indices", indices, count}, {"values", values, count}},
              [&] {
                return array->body.Scatter(ToIndices(array, indices, count),
                                           ToValues(array, values, count), caller);
              });
}

garray_code garray_array_scatter_accumulate(garray_array* array, const int64_t* indices,
                                            const void* values, int64_t count, garray_op op) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"indices", indices, count}, {"values", values, count}},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
                return array->body.ScatterAccumulate(ToIndices(array, indices, count),
                                                     ToValues(array, values, count), how, caller);
              });
}

garray_code garray_array_scatter_fetch_op(garray_array* array, const int64_t* indices,
                                          const void* values, void* results, int64_t count,
                                          garray_op op) {
  const Caller caller = TakeCaller();
  return Call(__func__,
              {{"array", array},
               {"indices", indices, count},
               {"values", values, count},
               {"results", results, count}},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
                return array->body.FetchOp(ToIndices(array, indices, count),
                                           ToValues(array, values, count),
                                           ToResults(array, results, count), how, caller);
              });
}

garray_code garray_array_collective_gather(const garray_array* array, const int64_t* indices,
                                           void* results, int64_t count) {
  return Collective(__func__, "array", array,
                    {{"indices", indices, count}, {"results", results, count}}, [&] {
                      return array->body.CollectiveGather(ToIndices(array, indices, count),
                                                          ToResults(array, results, count));
                    });
}

garray_code garray_array_collective_scatter_accumulate(garray_array* array, const int64_t* indices,
                                                       const void* values, int64_t count,
                                                       garray_op op) {
  return Collective(
      __func__, "array", array, {{"indices", indices, count}, {"values", values, count}},
      [&] {
        return array->body.CollectiveScatterAccumulate(ToIndices(array, indices, count),
                                                       ToValues(array, values, count), *ToOp(op));
      },
      ToOp(op).status());
}

garray_code garray_array_gather_rows(const garray_array* array, const int64_t* rows,
                                     int64_t row_count, void* results, int64_t count) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"rows", rows, row_count}, {"results", results, count}},
              [&] {
                return array->body.GatherRows(ToRows(rows, row_count),
                                              ToResults(array, results, count), caller);
              });
}

garray_code garray_array_scatter_rows(garray_array* array, const int64_t* rows, int64_t row_count,
                                      const void* values, int64_t count) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"rows", rows, row_count}, {"values", values, count}},
              [&] {
                return array->body.ScatterRows(ToRows(rows, row_count),
                                               ToValues(array, values, count), caller);
              });
}

garray_code garray_array_scatter_accumulate_rows(garray_array* array, const int64_t* rows,
                                                 int64_t row_count, const void* values,
                                                 int64_t count, garray_op op) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"rows", rows, row_count}, {"values", values, count}},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
                return array->body.ScatterAccumulateRows(
                    ToRows(rows, row_count), ToValues(array, values, count), how, caller);
              });
}

garray_code garray_array_collective_gather_rows(const garray_array* array, const int64_t* rows,
                                                int64_t row_count, void* results, int64_t count) {
  return Collective(__func__, "array", array,
                    {{"rows", rows, row_count}, {"results", results, count}}, [&] {
                      return array->body.CollectiveGatherRows(ToRows(rows, row_count),
                                                              ToResults(array, results, count));
                    });
}

garray_code garray_array_collective_scatter_accumulate_rows(garray_array* array,
                                                            const int64_t* rows, int64_t row_count,
                                                            const void* values, int64_t count,
                                                            garray_op op) {
  return Collective(
      __func__, "array", array, {{"rows", rows, row_count}, {"values", values, count}},
      [&] {
        return array->body.CollectiveScatterAccumulateRows(
            ToRows(rows, row_count), ToValues(array, values, count), *ToOp(op));
      },
      ToOp(op).status());
}

garray_code garray_array_gather_async(const garray_array* array, const int64_t* indices,
                                      void* results, int64_t count, garray_request* request) {
  const Caller caller = TakeCaller();
  return Call(__func__,
              {{"array", array}, {"indices", indices, count}, {"results", results, count}}, [&] {
                return array->body.GatherAsync(ToIndices(array, indices, count),
                                               ToResults(array, results, count), ToRequest(request),
                                               caller);
              });
}

garray_code garray_array_scatter_async(garray_array* array, const int64_t* indices,
                                       const void* values, int64_t count, garray_request* request) {
  const Caller caller = TakeCaller();
  return Call(
      __func__, {{"array", array}, {"indices", indices, count}, {"values", values, count}}, [&] {
        return array->body.ScatterAsync(ToIndices(array, indices, count),
                                        ToValues(array, values, count), ToRequest(request), caller);
      });
}

garray_code garray_array_scatter_accumulate_async(garray_array* array, const int64_t* indices,
                                                  const void* values, int64_t count, garray_op op,
                                                  garray_request* request) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"indices", indices, count}, {"values", values, count}},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
                return array->body.ScatterAccumulateAsync(ToIndices(array, indices, count),
                                                          ToValues(array, values, count), how,
                                                          ToRequest(request), caller);
              });
}

garray_code garray_array_gather_rows_async(const garray_array* array, const int64_t* rows,
                                           int64_t row_count, void* results, int64_t count,
                                           garray_request* request) {
  const Caller caller = TakeCaller();
  return Call(
      __func__, {{"array", array}, {"rows", rows, row_count}, {"results", results, count}}, [&] {
        return array->body.GatherRowsAsync(
            ToRows(rows, row_count), ToResults(array, results, count), ToRequest(request), caller);
      });
}

garray_code garray_array_scatter_rows_async(garray_array* array, const int64_t* rows,
                                            int64_t row_count, const void* values, int64_t count,
                                            garray_request* request) {
  const Caller caller = TakeCaller();
  return Call(
      __func__, {{"array", array}, {"rows", rows, row_count}, {"values", values, count}}, [&] {
        return array->body.ScatterRowsAsync(ToRows(rows, row_count), ToValues(array, values, count),
                                            ToRequest(request), caller);
      });
}

garray_code garray_array_scatter_accumulate_rows_async(garray_array* array, const int64_t* rows,
                                                       int64_t row_count, const void* values,
                                                       int64_t count, garray_op op,
                                                       garray_request* request) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"rows", rows, row_count}, {"values", values, count}},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
                return array->body.ScatterAccumulateRowsAsync(ToRows(rows, row_count),
                                                              ToValues(array, values, count), how,
                                                              ToRequest(request), caller);
              });
}

garray_code garray_index_plan_create(const garray_array* array, const int64_t* indices,
                                     int64_t count, garray_index_plan** plan) {
  return Collective(__func__, "array", array, {{"indices", indices, count}, {"plan", plan}}, [&] {
    return SetHandle(AnyIndexPlan::Create(array->body, ToIndices(array, indices, count)), plan);
  });
}

garray_code garray_index_plan_collective_gather(const garray_index_plan* plan,
                                                const garray_array* array, void* results,
                                                int64_t count) {
  return Collective(__func__, "array", array, {{"plan", plan}, {"results", results, count}}, [&] {
    return plan->body.CollectiveGather(array->body, ToResults(array, results, count));
  });
}

garray_code garray_index_plan_collective_scatter_accumulate(const garray_index_plan* plan,
                                                            garray_array* array, const void* values,
                                                            int64_t count, garray_op op) {
  return Collective(
      __func__, "array", array, {{"plan", plan}, {"values", values, count}},
      [&] {
        return plan->body.CollectiveScatterAccumulate(array->body, ToValues(array, values, count),
                                                      *ToOp(op));
      },
      ToOp(op).status());
}

void garray_index_plan_destroy(garray_index_plan* plan) { delete plan; }

}  // extern "C"
}  // namespace garray::internal::c
