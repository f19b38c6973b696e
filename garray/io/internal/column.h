// The keys or the values of a map in a file: one dataset, or for strings two.

#ifndef GARRAY_IO_INTERNAL_COLUMN_H_
#define GARRAY_IO_INTERNAL_COLUMN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/containers/internal/field.h"
#include "garray/io/internal/contents.h"
#include "garray/io/internal/format.h"
#include "garray/io/internal/hdf5.h"

namespace garray::internal {

class ColumnWriter {
 public:
  struct Position {
    int64_t fields;
    int64_t bytes;
  };

  // Collective on a parallel file. This rank writes from `first` on.
  static absl::StatusOr<ColumnWriter> Create(hid_t group, ColumnNames names, ElementType type,
                                             Position first, Position end);

  void Append(Field field);
  // Writes what is left, and returns the first error of all.
  absl::Status Flush();

 private:
  ColumnWriter(Dataset data, int64_t element_bytes, Position first)
      : data_(std::move(data)), element_bytes_(element_bytes), next_(first) {}

  Dataset data_;
  std::optional<Dataset> ends_;
  int64_t element_bytes_;
  Position next_;  // Of the buffers' start.
  std::string bytes_;
  std::vector<int64_t> new_ends_;
  absl::Status status_;
};

class ColumnReader {
 public:
  static absl::StatusOr<ElementType> TypeOf(hid_t group, ColumnNames names);
  static absl::StatusOr<ColumnReader> Open(hid_t group, ColumnNames names, ElementType type);

  int64_t size() const { return (ends_ ? *ends_ : data_).shape()[0]; }
  int64_t string_bytes() const { return ends_ ? data_.shape()[0] : 0; }

  // How many of the `count` fields from `first` on fit a portion: at least one, if there is one.
  // Returns an error for a string longer than `longest`.
  absl::StatusOr<int64_t> Measure(int64_t first, int64_t count, int64_t longest);
  // Reads no more than were just measured, into fields().
  absl::Status Read(int64_t first, int64_t count);
  FieldList fields() const;

 private:
  ColumnReader(Dataset data, int64_t element_bytes)
      : data_(std::move(data)), element_bytes_(element_bytes) {}

  Dataset data_;
  std::optional<Dataset> ends_;
  int64_t element_bytes_;
  std::vector<int64_t> bounds_;  // Of the strings measured.
  std::string bytes_;
  std::vector<Field> strings_;
};

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_COLUMN_H_
