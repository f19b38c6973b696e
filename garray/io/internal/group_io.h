// A graph and a sparse matrix are each a group of arrays, with integer attributes. The first of
// those says what the group is, and holds the version of its layout.
#ifndef GARRAY_IO_INTERNAL_GROUP_IO_H_
#define GARRAY_IO_INTERNAL_GROUP_IO_H_

#include <hdf5.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/graph/graph.h"
#include "garray/linear/sparse_matrix.h"

namespace garray::internal {

struct GroupKind {
  const char* noun;       // As in "graph".
  const char* operation;  // The call that loads one.
  const char* mark;       // The first attribute.
  int64_t version;
  std::vector<const char*> attributes;  // The others.
};
const GroupKind& GraphGroup();
const GroupKind& MatrixGroup();

struct GroupContents {
  const GroupKind* kind;
  std::vector<int64_t> attributes;                       // In the kind's order.
  std::vector<std::pair<std::string, AnyArray>> arrays;  // At least one.
};

// Collective.
absl::Status WriteGroup(const GroupContents& contents, const std::string& name, hid_t file);

// Whether `name`, which exists, is a group of that `kind`.
bool IsGroupOf(const GroupKind& kind, hid_t file, const std::string& name);
// The values of its other attributes. Returns InvalidArgument if it is of another kind, and
// Unimplemented for a later version.
absl::StatusOr<std::vector<int64_t>> ReadGroupAttributes(const GroupKind& kind, hid_t file,
                                                         const std::string& name);

// Collective.
absl::StatusOr<GroupContents> ContentsOf(const Graph& graph);
absl::StatusOr<GroupContents> ContentsOf(const AnySparseMatrix& matrix);

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_GROUP_IO_H_
