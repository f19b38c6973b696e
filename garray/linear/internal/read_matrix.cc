#include "garray/linear/read_matrix.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "garray/base/element_type.h"
#include "garray/base/status_macros.h"
#include "garray/graph/files/internal/read_entries.h"
#include "garray/linear/internal/value_range.h"
#include "garray/linear/sparse_matrix.h"
#include "garray/team/team.h"

namespace garray {

absl::StatusOr<AnySparseMatrix> ReadAnyMatrix(const Team& team, const std::string& path,
                                              ElementType type,
                                              const SparseMatrixOptions& options) {
  GARRAY_RETURN_IF_ERROR(team.Agree("ReadMatrix", type.ToString(), internal::CheckEntryType(type)));
  std::vector<int64_t> rows;
  std::vector<int64_t> columns;
  std::vector<std::byte> values;
  const auto keep = [&](std::span<const graph_internal::FileEdge> entries) {
    values.resize((rows.size() + entries.size()) * type.size);
    WithNumberType(type.kind, [&]<class T>(T /*zero*/) {
      auto* next = reinterpret_cast<T*>(values.data()) + rows.size();
      for (const auto& entry : entries)
        *next++ = internal::FromParts<T>(entry.weight, entry.imaginary);
    });
    for (const auto& entry : entries) {
      rows.push_back(entry.source - 1);
      columns.push_back(entry.target - 1);
    }
  };
  GARRAY_ASSIGN_OR_RETURN(const Index<2> shape,
                          graph_internal::ReadEntries(team, path, internal::RangeOf(type), keep));
  return AnySparseMatrix::FromTriples(team, shape, rows, columns,
                                      {type, values.data(), std::ssize(rows)}, options);
}

}  // namespace garray
