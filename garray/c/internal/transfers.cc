// The C API of access to a box, with its requests and flushes.
#include <cstdint>

#include "absl/status/status.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {

extern "C" {

garray_code garray_array_get(const garray_array* array, const garray_box* box, void* results,
                             int64_t count, const int64_t* strides) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"box", box}, {"results", results, count}}, [&] {
    return array->body.Get(ToBox(array, box), ToResults(array, results, count, strides), caller);
  });
}

garray_code garray_array_put(garray_array* array, const garray_box* box, const void* values,
                             int64_t count, const int64_t* strides) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"box", box}, {"values", values, count}}, [&] {
    return array->body.Put(ToBox(array, box), ToValues(array, values, count, strides), caller);
  });
}

garray_code garray_array_accumulate(garray_array* array, const garray_box* box, const void* values,
                                    int64_t count, const int64_t* strides, garray_op op) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"box", box}, {"values", values, count}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
    return array->body.Accumulate(ToBox(array, box), ToValues(array, values, count, strides), how,
                                  caller);
  });
}

garray_code garray_array_accumulate_scaled(garray_array* array, const garray_box* box,
                                           const void* values, int64_t count,
                                           const int64_t* strides, const void* scale) {
  const Caller caller = TakeCaller();
  return Call(__func__,
              {{"array", array}, {"box", box}, {"values", values, count}, {"scale", scale}}, [&] {
                return array->body.AccumulateScaled(ToBox(array, box),
                                                    ToValues(array, values, count, strides),
                                                    ToValue(array->body.type(), scale), caller);
              });
}

garray_code garray_array_load(const garray_array* array, const garray_box* box, void* results,
                              int64_t count, const int64_t* strides) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"box", box}, {"results", results, count}}, [&] {
    return array->body.Load(ToBox(array, box), ToResults(array, results, count, strides), caller);
  });
}

garray_code garray_array_fetch_op(garray_array* array, const garray_box* box, const void* values,
                                  void* results, int64_t count, garray_op op) {
  const Caller caller = TakeCaller();
  return Call(
      __func__,
      {{"array", array}, {"box", box}, {"values", values, count}, {"results", results, count}},
      [&] {
        GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
        return array->body.FetchOp(ToBox(array, box), ToValues(array, values, count),
                                   ToResults(array, results, count), how, caller);
      });
}

garray_code garray_array_get_periodic(const garray_array* array, const garray_box* box,
                                      void* results, int64_t count, const int64_t* strides) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"box", box}, {"results", results, count}}, [&] {
    return array->body.GetPeriodic(ToBox(array, box), ToResults(array, results, count, strides),
                                   caller);
  });
}

garray_code garray_array_put_periodic(garray_array* array, const garray_box* box,
                                      const void* values, int64_t count, const int64_t* strides) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"box", box}, {"values", values, count}}, [&] {
    return array->body.PutPeriodic(ToBox(array, box), ToValues(array, values, count, strides),
                                   caller);
  });
}

garray_code garray_array_accumulate_periodic(garray_array* array, const garray_box* box,
                                             const void* values, int64_t count,
                                             const int64_t* strides, garray_op op) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"box", box}, {"values", values, count}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
    return array->body.AccumulatePeriodic(ToBox(array, box),
                                          ToValues(array, values, count, strides), how, caller);
  });
}

garray_code garray_array_get_async(const garray_array* array, const garray_box* box, void* results,
                                   int64_t count, const int64_t* strides) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"box", box}, {"results", results, count}}, [&] {
    return array->body.GetAsync(ToBox(array, box), ToResults(array, results, count, strides),
                                nullptr, caller);
  });
}

garray_code garray_array_put_async(garray_array* array, const garray_box* box, const void* values,
                                   int64_t count, const int64_t* strides) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"box", box}, {"values", values, count}}, [&] {
    return array->body.PutAsync(ToBox(array, box), ToValues(array, values, count, strides), nullptr,
                                caller);
  });
}

garray_code garray_array_accumulate_async(garray_array* array, const garray_box* box,
                                          const void* values, int64_t count, const int64_t* strides,
                                          garray_op op) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"box", box}, {"values", values, count}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
    return array->body.AccumulateAsync(ToBox(array, box), ToValues(array, values, count, strides),
                                       how, nullptr, caller);
  });
}

garray_code garray_array_accumulate_scaled_async(garray_array* array, const garray_box* box,
                                                 const void* values, int64_t count,
                                                 const int64_t* strides, const void* scale) {
  const Caller caller = TakeCaller();
  return Call(__func__,
              {{"array", array}, {"box", box}, {"values", values, count}, {"scale", scale}}, [&] {
                return array->body.AccumulateScaledAsync(
                    ToBox(array, box), ToValues(array, values, count, strides),
                    ToValue(array->body.type(), scale), nullptr, caller);
              });
}

garray_code garray_array_get_with_request(const garray_array* array, const garray_box* box,
                                          void* results, int64_t count, const int64_t* strides,
                                          garray_request* request) {
  const Caller caller = TakeCaller();
  return Call(
      __func__, {{"array", array}, {"box", box}, {"results", results, count}, {"request", request}},
      [&] {
        return array->body.GetAsync(ToBox(array, box), ToResults(array, results, count, strides),
                                    &request->body, caller);
      });
}

garray_code garray_array_put_with_request(garray_array* array, const garray_box* box,
                                          const void* values, int64_t count, const int64_t* strides,
                                          garray_request* request) {
  const Caller caller = TakeCaller();
  return Call(
      __func__, {{"array", array}, {"box", box}, {"values", values, count}, {"request", request}},
      [&] {
        return array->body.PutAsync(ToBox(array, box), ToValues(array, values, count, strides),
                                    &request->body, caller);
      });
}

garray_code garray_array_accumulate_with_request(garray_array* array, const garray_box* box,
                                                 const void* values, int64_t count,
                                                 const int64_t* strides, garray_op op,
                                                 garray_request* request) {
  const Caller caller = TakeCaller();
  return Call(__func__,
              {{"array", array}, {"box", box}, {"values", values, count}, {"request", request}},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
                return array->body.AccumulateAsync(ToBox(array, box),
                                                   ToValues(array, values, count, strides), how,
                                                   &request->body, caller);
              });
}

garray_code garray_array_accumulate_scaled_with_request(garray_array* array, const garray_box* box,
                                                        const void* values, int64_t count,
                                                        const int64_t* strides, const void* scale,
                                                        garray_request* request) {
  const Caller caller = TakeCaller();
  return Call(__func__,
              {{"array", array},
               {"box", box},
               {"values", values, count},
               {"scale", scale},
               {"request", request}},
              [&] {
                return array->body.AccumulateScaledAsync(
                    ToBox(array, box), ToValues(array, values, count, strides),
                    ToValue(array->body.type(), scale), &request->body, caller);
              });
}

garray_code garray_request_create(garray_request** request) {
  return Call(__func__, {{"request", request}}, [&] {
    *request = new garray_request;
    return absl::OkStatus();
  });
}

void garray_request_destroy(garray_request* request) { delete request; }

garray_code garray_request_wait(garray_request* request) {
  return Call(__func__, {{"request", request}}, [&] {
    request->body.Wait();
    return absl::OkStatus();
  });
}

garray_code garray_request_test(garray_request* request, bool* done) {
  return Call(__func__, {{"request", request}, {"done", done}}, [&] {
    *done = request->body.Test();
    return absl::OkStatus();
  });
}

garray_code garray_array_flush(const garray_array* array, int rank) {
  return Call(__func__, {{"array", array}}, [&] { return array->body.Flush(rank); });
}

garray_code garray_array_flush_all(const garray_array* array) {
  return Call(__func__, {{"array", array}}, [&] {
    array->body.FlushAll();
    return absl::OkStatus();
  });
}

garray_code garray_array_flush_local(const garray_array* array, int rank) {
  return Call(__func__, {{"array", array}}, [&] { return array->body.FlushLocal(rank); });
}

garray_code garray_array_flush_local_all(const garray_array* array) {
  return Call(__func__, {{"array", array}}, [&] {
    array->body.FlushLocalAll();
    return absl::OkStatus();
  });
}

}  // extern "C"
}  // namespace garray::internal::c
