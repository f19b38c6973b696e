#ifndef GARRAY_IO_INTERNAL_CONTENTS_H_
#define GARRAY_IO_INTERNAL_CONTENTS_H_

#include <concepts>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "garray/array/internal/array_core.h"
#include "garray/base/any_value.h"
#include "garray/containers/internal/map_core.h"

namespace garray {
class AnySparseMatrix;
class Graph;
}  // namespace garray

namespace garray::internal {

// What is to be saved in a checkpoint.
struct Contents {
  // An array, a map, a graph or a sparse matrix.
  struct Object {
    std::string name;
    std::shared_ptr<const ArrayCore> array = nullptr;
    const MapCore* map = nullptr;
    const Graph* graph = nullptr;
    const AnySparseMatrix* matrix = nullptr;
  };
  using Attribute = std::pair<std::string, AnyValue>;

  std::vector<Object> objects;
  std::vector<Attribute> attributes;
};

// The types that an attribute may be given or read as, beside text.
template <class T>
concept AttributeNumber = Integer<T> || Real<T> || std::same_as<T, bool>;

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_CONTENTS_H_
