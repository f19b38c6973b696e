// The module's one-sided calls.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_join.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/conversions.h"
#include "garray/fortran/internal/argument.h"
#include "garray/fortran/internal/calls.h"

namespace garray::internal::fortran {

using HeldRequest = Held<garray_request>;

namespace {

// A box and a buffer, as the C API takes them.
struct BoxTransfer {
  garray_array* array;
  garray_box box;
  void* data;
  int64_t count;
  AnyIndex strides = {};
  bool wraps = false;
  garray_request* request = nullptr;

  // Calls the form of a C transfer that applies. `more` are its arguments after the strides.
  garray_code Through(auto plain, auto periodic, auto with_request, auto... more) const {
    const int64_t* const list = strides.empty() ? nullptr : strides.data();
    if (request != nullptr) return with_request(array, &box, data, count, list, more..., request);
    return (wraps ? periodic : plain)(array, &box, data, count, list, more...);
  }
};

struct BoxArguments {
  const HeldArray* array;
  const Descriptor* lo;
  const Descriptor* hi;
  const Descriptor* buffer;
  const Descriptor* step;
  const Descriptor* periodic;
  HeldRequest* request;
};

// The extents that are not 1.
std::vector<int64_t> Squeezed(const AnyIndex& shape) {
  std::vector<int64_t> kept(shape.begin(), shape.end());
  std::erase(kept, 1);
  return kept;
}

// Returns InvalidArgument unless `buffer` can stand for a box of this shape and `size`.
absl::Status CheckBuffer(const Argument& buffer, const AnyIndex& box, int64_t size) {
  const AnyIndex shape = buffer.shape();
  if (shape.size() <= 1 && buffer.size() < 0) return absl::OkStatus();  // It has an assumed size.
  if (Squeezed(shape).size() <= 1 || buffer.size() <= 0) return buffer.CheckSize(size);
  if (Squeezed(shape) == Squeezed(box)) return absl::OkStatus();
  const auto format = [](const AnyIndex& each) {
    return absl::StrJoin(std::vector<int64_t>(std::make_reverse_iterator(each.end()),
                                              std::make_reverse_iterator(each.begin())),
                         ", ");
  };
  return buffer.Mistake(absl::StrCat("has the shape (", format(shape), "), but the box has (",
                                     format(box), "): pass a section of it"));
}

// Sets the strides with which `transfer` reaches a buffer that has gaps, if there are any such.
bool FindStrides(const Argument& buffer, const AnyIndex& box, BoxTransfer& transfer) {
  const AnyIndex shape = buffer.shape();
  const AnyIndex strides = buffer.strides();
  if (strides.empty()) return false;
  transfer.strides.resize(box.size());
  transfer.count = 1;
  // A dimension of the buffer may stand for several of the box.
  size_t next = shape.size();
  int64_t stride = 1;
  int64_t left = 1;
  for (size_t d = box.size(); d-- > 0;) {
    while (left == 1 && box[d] > 1) {
      left = shape[--next];
      stride = strides[next];
    }
    transfer.strides[d] = stride;
    transfer.count += (box[d] - 1) * stride;
    stride *= box[d];
    left /= box[d];
  }
  return true;
}

absl::Status MoveBox(const BoxArguments& given, bool gets,
                     absl::FunctionRef<garray_code(const BoxTransfer&)> move) {
  GARRAY_ASSIGN_OR_RETURN(garray_array* const array, given.array->Whole());
  GARRAY_ASSIGN_OR_RETURN(const garray_box box, ReadBox(array, given.lo, given.hi, given.step));
  GARRAY_ASSIGN_OR_RETURN(const bool wraps, Argument("periodic", given.periodic).Flag());
  if (!wraps) GARRAY_RETURN_IF_ERROR(CheckInside(array, box));
  AnyIndex shape;
  int64_t size = 1;
  for (int d = 0; d < garray_array_dims(array); ++d) {
    int64_t length = 0;
    const bool overflows = __builtin_sub_overflow(box.hi[d], box.lo[d], &length);
    shape.push_back(DivideUp(length, box.step[d]));
    if (overflows || __builtin_mul_overflow(size, shape[d], &size))
      return absl::InvalidArgumentError("the size of the box overflows");
  }
  const Argument buffer("buffer", given.buffer);
  GARRAY_RETURN_IF_ERROR(buffer.CheckType(array->body.type()));
  if (size == 0 && buffer.size() <= 0) return absl::OkStatus();
  GARRAY_RETURN_IF_ERROR(CheckBuffer(buffer, shape, size));

  BoxTransfer transfer = {
      .array = array, .box = box, .data = buffer.data(), .count = size, .wraps = wraps};
  std::optional<DenseElements> copy;
  if (!buffer.contiguous() && !FindStrides(buffer, shape, transfer))
    transfer.data = copy.emplace(buffer).data();
  // A transfer that wraps, or goes through a copy, is done at once.
  if (given.request != nullptr && !wraps && !copy) {
    if (given.request->handle == nullptr)
      GARRAY_RETURN_IF_ERROR(Did(garray_request_create(&given.request->handle)));
    transfer.request = given.request->handle;
  }
  GARRAY_RETURN_IF_ERROR(Did(move(transfer)));
  if (copy && gets) copy->WriteBack();
  return absl::OkStatus();
}

// Calls `move(indices, values, count)` with both lists as the C API takes them.
absl::Status MoveList(const HeldArray& array, const Descriptor* indices, const Descriptor* values,
                      bool gets,
                      absl::FunctionRef<garray_code(const int64_t*, void*, int64_t)> move) {
  GARRAY_ASSIGN_OR_RETURN(const garray_array* handle, array.Whole());
  const int dims = garray_array_dims(handle);
  const Argument list("values", values);
  const Argument places("indices", indices);
  GARRAY_RETURN_IF_ERROR(list.CheckType(handle->body.type()));
  GARRAY_RETURN_IF_ERROR(list.CheckSizeKnown());
  if (const AnyIndex shape = places.shape(); shape.size() > 1 && shape[shape.size() - 1] != dims)
    return places.Mistake(absl::StrCat("needs the shape (", dims, ", ", list.size(), ")"));
  GARRAY_ASSIGN_OR_RETURN(std::vector<int64_t> all, places.Integers(list.size() * dims));
  const AnyIndex shape = handle->body.shape();
  for (auto index = all.begin(); index != all.end(); index += dims) {
    std::reverse(index, index + dims);
    for (int d = 0; d < dims; ++d) {
      if (index[d] < 1 || index[d] > shape[d]) {
        return absl::OutOfRangeError(absl::StrCat("indices(", dims - d, ", ",
                                                  ((index - all.begin()) / dims) + 1, ") is ",
                                                  index[d], ", outside 1:", shape[d]));
      }
      --index[d];
    }
  }
  DenseElements dense(list);
  GARRAY_RETURN_IF_ERROR(Did(move(all.data(), dense.data(), list.size())));
  if (gets) dense.WriteBack();
  return absl::OkStatus();
}

// Calls `update(array, index, before)` for one element.
absl::Status UpdateElement(
    const HeldArray& array, const Descriptor* index, const Descriptor* before,
    absl::FunctionRef<absl::Status(garray_array*, const int64_t*, void*)> update) {
  GARRAY_ASSIGN_OR_RETURN(garray_array* const handle, array.Whole());
  GARRAY_ASSIGN_OR_RETURN(const AnyIndex at, ReadIndex(handle, index));
  const Argument result("before", before);
  GARRAY_RETURN_IF_ERROR(result.CheckType(handle->body.type()));
  GARRAY_RETURN_IF_ERROR(result.CheckSize(1));
  return update(handle, at.data(), result.data());
}

}  // namespace

extern "C" {

void garray_fortran_get(const HeldArray* array, const Descriptor* lo, const Descriptor* hi,
                        const Descriptor* buffer, const Descriptor* step,
                        const Descriptor* periodic, HeldRequest* request, int* stat) {
  Run(__func__, stat, [&] {
    return MoveBox({array, lo, hi, buffer, step, periodic, request}, /*gets=*/true,
                   [](const BoxTransfer& t) {
                     return t.Through(garray_array_get, garray_array_get_periodic,
                                      garray_array_get_with_request);
                   });
  });
}

void garray_fortran_put(const HeldArray* array, const Descriptor* lo, const Descriptor* hi,
                        const Descriptor* buffer, const Descriptor* step,
                        const Descriptor* periodic, HeldRequest* request, int* stat) {
  Run(__func__, stat, [&] {
    return MoveBox({array, lo, hi, buffer, step, periodic, request}, /*gets=*/false,
                   [](const BoxTransfer& t) {
                     return t.Through(garray_array_put, garray_array_put_periodic,
                                      garray_array_put_with_request);
                   });
  });
}

void garray_fortran_accumulate(const HeldArray* array, const Descriptor* lo, const Descriptor* hi,
                               const Descriptor* buffer, const Descriptor* step,
                               const Descriptor* periodic, HeldRequest* request, const int* op,
                               const Descriptor* scale, int* stat) {
  Run(__func__, stat, [&] {
    GARRAY_ASSIGN_OR_RETURN(const garray_array* handle, array->Whole());
    const garray_op how = Or<int>(op, GARRAY_SUM);
    AnyValue factor;
    if (const Argument given("scale", scale); given.present()) {
      GARRAY_ASSIGN_OR_RETURN(const bool wraps, Argument("periodic", periodic).Flag());
      if (how != GARRAY_SUM || wraps) return given.Mistake("goes with a sum that is not periodic");
      GARRAY_ASSIGN_OR_RETURN(factor, given.Value(handle->body.type()));
    }
    return MoveBox({array, lo, hi, buffer, step, periodic, request}, /*gets=*/false,
                   [&](const BoxTransfer& t) {
                     if (scale == nullptr) {
                       return t.Through(garray_array_accumulate, garray_array_accumulate_periodic,
                                        garray_array_accumulate_with_request, how);
                     }
                     // It has no periodic form, and that was refused above.
                     return t.Through(garray_array_accumulate_scaled,
                                      garray_array_accumulate_scaled,
                                      garray_array_accumulate_scaled_with_request, factor.data());
                   });
  });
}

void garray_fortran_wait(HeldRequest* request, int* stat) {
  Run(__func__, stat, [&] {
    garray_request_destroy(std::exchange(request->handle, nullptr));  // That waits.
    return absl::OkStatus();
  });
}

void garray_fortran_fetch_op(const HeldArray* array, const Descriptor* index,
                             const Descriptor* value, const Descriptor* before, const int* op,
                             int* stat) {
  Run(__func__, stat, [&] {
    return UpdateElement(
        *array, index, before, [&](garray_array* handle, const int64_t* at, void* result) {
          GARRAY_ASSIGN_OR_RETURN(const AnyValue given,
                                  Argument("value", value).Value(handle->body.type()));
          return Did(garray_array_fetch_op_element(handle, at, given.data(), result,
                                                   Or<int>(op, GARRAY_SUM)));
        });
  });
}

void garray_fortran_compare_exchange(const HeldArray* array, const Descriptor* index,
                                     const Descriptor* expected, const Descriptor* desired,
                                     const Descriptor* before, int* stat) {
  Run(__func__, stat, [&] {
    return UpdateElement(
        *array, index, before, [&](garray_array* handle, const int64_t* at, void* result) {
          const ElementType type = handle->body.type();
          GARRAY_ASSIGN_OR_RETURN(const AnyValue from, Argument("expected", expected).Value(type));
          GARRAY_ASSIGN_OR_RETURN(const AnyValue to, Argument("desired", desired).Value(type));
          return Did(
              garray_array_compare_exchange_element(handle, at, from.data(), to.data(), result));
        });
  });
}

void garray_fortran_gather(const HeldArray* array, const Descriptor* indices,
                           const Descriptor* values, int* stat) {
  Run(__func__, stat, [&] {
    return MoveList(*array, indices, values, /*gets=*/true,
                    [&](const int64_t* at, void* data, int64_t count) {
                      return garray_array_gather(array->handle, at, data, count);
                    });
  });
}

void garray_fortran_scatter(const HeldArray* array, const Descriptor* indices,
                            const Descriptor* values, const int* op, int* stat) {
  Run(__func__, stat, [&] {
    return MoveList(
        *array, indices, values, /*gets=*/false, [&](const int64_t* at, void* data, int64_t count) {
          return op != nullptr
                     ? garray_array_scatter_accumulate(array->handle, at, data, count, *op)
                     : garray_array_scatter(array->handle, at, data, count);
        });
  });
}

}  // extern "C"
}  // namespace garray::internal::fortran
