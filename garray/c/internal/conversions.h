// From the C API's arguments to those of C++.
#ifndef GARRAY_C_INTERNAL_CONVERSIONS_H_
#define GARRAY_C_INTERNAL_CONVERSIONS_H_

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "garray/base/element_type.h"
#include "garray/base/op.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {

absl::StatusOr<Op> ToOp(garray_op op);
absl::StatusOr<ElementType> ToType(garray_type type, int64_t opaque_bytes = 0);
garray_type FromType(ElementType type);

inline std::string NameOrNone(const char* name) { return name == nullptr ? "" : name; }

// A null struct of options is one of zeros.
template <class Options>
Options OrZeros(const Options* options) {
  return options != nullptr ? *options : Options{};
}

// Null gives no coordinates, all of the array, and no value.
inline AnyIndex ToIndex(const int64_t* coordinates, int dims) {
  return std::span(coordinates, coordinates == nullptr ? 0 : dims);
}
AnyBox ToBox(const garray_array* array, const garray_box* box);
inline AnySlice ToSlice(const garray_array* array, const garray_box* box) {
  return array->body.Slice(ToBox(array, box));
}
inline AnyValue ToValue(ElementType type, const void* value) {
  return value == nullptr ? AnyValue() : AnyValue(type, value);
}

inline AnyArray::Values ToValues(const garray_array* array, const void* values, int64_t count,
                                 const int64_t* strides = nullptr) {
  return {array->body.type(), values, count, ToIndex(strides, array->body.dims())};
}
inline AnyArray::Results ToResults(const garray_array* array, void* results, int64_t count,
                                   const int64_t* strides = nullptr) {
  return {array->body.type(), results, count, ToIndex(strides, array->body.dims())};
}

// The parts of an array's options. `shape` has 1 to 7 extents.
absl::StatusOr<AnyDistribution> ToDistribution(const garray_array_options& options,
                                               const AnyIndex& shape, int ranks);
AnyArrayOptions ToArrayOptions(const garray_array_options& options, ElementType type, int dims);

HashMapOptions ToMapOptions(const garray_map_options& options);

}  // namespace garray::internal::c

#endif  // GARRAY_C_INTERNAL_CONVERSIONS_H_
