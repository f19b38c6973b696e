// A sparse matrix's group in a file.
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/status_macros.h"
#include "garray/io/checkpoint.h"
#include "garray/io/internal/format.h"
#include "garray/io/internal/group_io.h"
#include "garray/linear/internal/stored_matrix.h"
#include "garray/linear/sparse_matrix.h"

namespace garray {
namespace internal {

const GroupKind& MatrixGroup() {
  static const auto* const kKind = new GroupKind{"sparse matrix",
                                                 "CheckpointReader::LoadSparseMatrix",
                                                 kMatrixAttribute,
                                                 kMatrixVersion,
                                                 {kRowsAttribute, kColumnsAttribute}};
  return *kKind;
}

absl::StatusOr<GroupContents> ContentsOf(const AnySparseMatrix& matrix) {
  GARRAY_ASSIGN_OR_RETURN(const StoredMatrix stored, StoreMatrix(matrix));
  return GroupContents{&MatrixGroup(),
                       {matrix.extent(0), matrix.extent(1)},
                       {{kRowStartsName, stored.starts},
                        {kEntryColumnsName, stored.columns},
                        {kEntryValuesName, stored.values}}};
}

}  // namespace internal

absl::StatusOr<std::vector<std::string>> CheckpointReader::SparseMatrixNames() const {
  return file_->GroupNames(internal::MatrixGroup());
}

absl::StatusOr<AnySparseMatrix> CheckpointReader::LoadAnySparseMatrix(
    const std::string& name, SparseMatrixOptions options) const {
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> shape,
                          file_->BeginGroup(internal::MatrixGroup(), name));
  const auto load = [&](const char* part) { return LoadAnyArray(absl::StrCat(name, "/", part)); };
  GARRAY_ASSIGN_OR_RETURN(const AnyArray starts, load(internal::kRowStartsName));
  GARRAY_ASSIGN_OR_RETURN(const AnyArray columns, load(internal::kEntryColumnsName));
  GARRAY_ASSIGN_OR_RETURN(const AnyArray values, load(internal::kEntryValuesName));
  if (options.name.empty()) options.name = name;
  absl::StatusOr<AnySparseMatrix> matrix =
      internal::RestoreMatrix({starts, columns, values}, {shape[0], shape[1]}, options);
  GARRAY_RETURN_IF_ERROR(file_->Blame("sparse matrix", name, matrix.status()));
  return matrix;
}

}  // namespace garray
