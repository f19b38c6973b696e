// The C API of access to one element, at once or through an update buffer.
#include <cstdint>

#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {
namespace {

AnyIndex At(const garray_array* array, const int64_t* index) {
  return ToIndex(index, array->body.dims());
}

AnyValue Element(const garray_array* array, const void* value) {
  return {array->body.type(), value};
}

}  // namespace

extern "C" {

garray_code garray_array_get_element(const garray_array* array, const int64_t* index,
                                     void* result) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"index", index}, {"result", result}},
              [&] { return SetBytes(array->body.Get(At(array, index), caller), result); });
}

garray_code garray_array_put_element(garray_array* array, const int64_t* index, const void* value) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"index", index}, {"value", value}},
              [&] { return array->body.Put(At(array, index), Element(array, value), caller); });
}

garray_code garray_array_load_element(const garray_array* array, const int64_t* index,
                                      void* result) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"index", index}, {"result", result}},
              [&] { return SetBytes(array->body.Load(At(array, index), caller), result); });
}

garray_code garray_array_accumulate_element(garray_array* array, const int64_t* index,
                                            const void* value, garray_op op) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"index", index}, {"value", value}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
    return array->body.Accumulate(At(array, index), Element(array, value), how, caller);
  });
}

garray_code garray_array_fetch_op_element(garray_array* array, const int64_t* index,
                                          const void* value, void* before, garray_op op) {
  const Caller caller = TakeCaller();
  return Call(
      __func__, {{"array", array}, {"index", index}, {"value", value}, {"before", before}}, [&] {
        GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
        return SetBytes(array->body.FetchOp(At(array, index), Element(array, value), how, caller),
                        before);
      });
}

garray_code garray_array_compare_exchange_element(garray_array* array, const int64_t* index,
                                                  const void* expected, const void* desired,
                                                  void* before) {
  const Caller caller = TakeCaller();
  return Call(__func__,
              {{"array", array},
               {"index", index},
               {"expected", expected},
               {"desired", desired},
               {"before", before}},
              [&] {
                return SetBytes(
                    array->body.CompareExchange(At(array, index), Element(array, expected),
                                                Element(array, desired), caller),
                    before);
              });
}

garray_code garray_array_put_element_async(garray_array* array, const int64_t* index,
                                           const void* value) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"index", index}, {"value", value}}, [&] {
    return array->body.PutAsync(At(array, index), Element(array, value), caller);
  });
}

garray_code garray_array_accumulate_element_async(garray_array* array, const int64_t* index,
                                                  const void* value, garray_op op) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"index", index}, {"value", value}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
    return array->body.AccumulateAsync(At(array, index), Element(array, value), how, caller);
  });
}

garray_code garray_update_buffer_create(garray_array* array, garray_op op,
                                        garray_update_buffer** buffer) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"array", array}, {"buffer", buffer}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
    return SetHandle(AnyUpdateBuffer::Create(array->body, how, caller), buffer);
  });
}

garray_code garray_update_buffer_push(garray_update_buffer* buffer, const int64_t* index,
                                      const void* value) {
  return Call(__func__, {{"buffer", buffer}, {"index", index}, {"value", value}}, [&] {
    return buffer->body.Push(ToIndex(index, buffer->body.dims()), {buffer->body.type(), value});
  });
}

garray_code garray_update_buffer_flush(garray_update_buffer* buffer) {
  return Call(__func__, {{"buffer", buffer}}, [&] { return buffer->body.Flush(); });
}

void garray_update_buffer_destroy(garray_update_buffer* buffer) { delete buffer; }

}  // extern "C"
}  // namespace garray::internal::c
