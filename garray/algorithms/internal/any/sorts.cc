// The sorts of an AnyArray.
#include <cstdint>

#include "absl/status/status.h"
#include "garray/algorithms/any_algorithms.h"
#include "garray/algorithms/elementwise.h"
#include "garray/algorithms/internal/any/typed_call.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/sort.h"
#include "garray/array/array.h"
#include "garray/base/status_macros.h"

namespace garray {

using internal::Takes;
using internal::Typed;
using internal::TypedCall;

namespace {

// Any 8 bytes travel as a uint64_t.
absl::Status SortWithWords(const AnySlice& keys, const AnySlice& words) {
  return TypedCall("SortByKey", keys).Run<Takes::kOrdered>([&]<class T>(T /*zero*/) {
    return SortByKey(Typed<T, 1>(keys), Typed<uint64_t, 1>(words));
  });
}

// Sorts the values' indices with the keys, and then gathers the values in that order. So one sort
// is compiled for each type of key, and not for each size of value too.
absl::Status SortThroughIndices(const AnySlice& keys, const AnySlice& values) {
  GARRAY_RETURN_IF_ERROR(
      internal::Begin({"SortByKey"}, {internal::Untyped(keys), internal::Untyped(values)}));
  const AnyArray& array = values.array();
  const int64_t count = values.box().size();
  GARRAY_ASSIGN_OR_RETURN(auto order,
                          Array<int64_t>::Create(array.team(), count, {.name = "SortByKey"}));
  GARRAY_ASSIGN_OR_RETURN(const AnyArray sorted, AnyArray::Create(array.team(), array.type(), count,
                                                                  {.name = "SortByKey"}));
  GARRAY_RETURN_IF_ERROR(Generate(order, [lo = values.box().lo()[0], step = values.box().step()[0]](
                                             int64_t i) { return lo + (i * step); }));
  GARRAY_RETURN_IF_ERROR(SortWithWords(keys, AnyArray(order)));
  GARRAY_ASSIGN_OR_RETURN(const AnyLocalView own, sorted.Local());
  GARRAY_RETURN_IF_ERROR(
      array.CollectiveGather(order.Local().span(), {own.type(), own.data(), own.size()}));
  return Copy(sorted, values);
}

}  // namespace

absl::Status Sort(const AnySlice& keys) {
  TypedCall call("Sort", keys);
  call.RequireDimensions(keys, 1);
  return call.Run<Takes::kOrdered>([&]<class T>(T /*zero*/) { return Sort(Typed<T, 1>(keys)); });
}

absl::Status SortByKey(const AnySlice& keys, const AnySlice& values) {
  TypedCall call("SortByKey", keys);
  call.RequireDimensions(keys, 1);
  call.RequireDimensions(values, 1);
  GARRAY_RETURN_IF_ERROR(call.Check());
  return values.array().type().size == 8 ? SortWithWords(keys, values)
                                         : SortThroughIndices(keys, values);
}

}  // namespace garray
