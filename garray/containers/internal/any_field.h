#ifndef GARRAY_CONTAINERS_INTERNAL_ANY_FIELD_H_
#define GARRAY_CONTAINERS_INTERNAL_ANY_FIELD_H_

#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/containers/internal/field.h"

namespace garray::internal {

inline AnyValue ToAnyValue(ElementType type, Field field) {
  return type.is_string() ? AnyValue(field) : AnyValue(type, field.data());
}

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_ANY_FIELD_H_
