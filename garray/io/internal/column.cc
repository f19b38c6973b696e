#include "garray/io/internal/column.h"

#include <hdf5.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/field.h"
#include "garray/io/internal/contents.h"
#include "garray/io/internal/format.h"
#include "garray/io/internal/hdf5.h"

namespace garray::internal {
namespace {

constexpr int64_t kStep = 1;
constexpr int64_t kMostStrings = 1 << 14;  // In a portion.

absl::Status WriteRange(const Dataset& dataset, int64_t first, int64_t count, const void* values) {
  const int64_t end = first + count;
  return count == 0 ? absl::OkStatus() : dataset.Write({1, &first, &end, &kStep}, values);
}

absl::Status ReadRange(const Dataset& dataset, int64_t first, int64_t count, void* results) {
  const int64_t end = first + count;
  return count == 0 ? absl::OkStatus() : dataset.Read({1, &first, &end, &kStep}, results);
}

absl::StatusOr<Dataset> OpenList(hid_t group, const char* name, ElementType type) {
  absl::StatusOr<Dataset> list = Dataset::Open(group, name, type);
  if (list.ok() && (list->shape().size() != 1 || list->shape()[0] < 0)) {
    list = absl::InvalidArgumentError("it is not a list");
  }
  if (list.ok()) return list;
  return About("its dataset", name, list.status());
}

}  // namespace

absl::StatusOr<ColumnWriter> ColumnWriter::Create(hid_t group, ColumnNames names, ElementType type,
                                                  Position first, Position end) {
  const int64_t elements = end.bytes / type.size;
  GARRAY_ASSIGN_OR_RETURN(Dataset data, Dataset::Create(group, names.data, type, {&elements, 1}));
  ColumnWriter column(std::move(data), type.size, first);
  if (type.is_string()) {
    GARRAY_ASSIGN_OR_RETURN(
        column.ends_, Dataset::Create(group, names.ends, kElementType<int64_t>, {&end.fields, 1}));
  }
  return column;
}

void ColumnWriter::Append(Field field) {
  bytes_ += field;
  if (ends_) new_ends_.push_back(next_.bytes + std::ssize(bytes_));
  if (std::ssize(bytes_) + (8 * std::ssize(new_ends_)) >= kPortionBytes) Flush().IgnoreError();
}

absl::Status ColumnWriter::Flush() {
  if (status_.ok()) {
    status_ = WriteRange(data_, next_.bytes / element_bytes_, std::ssize(bytes_) / element_bytes_,
                         bytes_.data());
  }
  if (status_.ok() && ends_) {
    status_ = WriteRange(*ends_, next_.fields, std::ssize(new_ends_), new_ends_.data());
  }
  next_ = {next_.fields + std::ssize(new_ends_), next_.bytes + std::ssize(bytes_)};
  bytes_.clear();
  new_ends_.clear();
  return status_;
}

absl::StatusOr<ElementType> ColumnReader::TypeOf(hid_t group, ColumnNames names) {
  const Hdf5Scope scope;
  if (H5Lexists(group, names.data, H5P_DEFAULT) == 0) {
    return absl::InvalidArgumentError(absl::StrCat("it is no map: it has no ", names.data));
  }
  if (H5Lexists(group, names.ends, H5P_DEFAULT) > 0) return kElementType<std::string>;
  absl::StatusOr<ElementType> type = Dataset::TypeOf(group, names.data);
  return type.ok() ? type : About("its dataset", names.data, type.status());
}

absl::StatusOr<ColumnReader> ColumnReader::Open(hid_t group, ColumnNames names, ElementType type) {
  GARRAY_ASSIGN_OR_RETURN(const ElementType stored, TypeOf(group, names));
  if (const bool strings = stored.is_string(); strings != type.is_string()) {
    return absl::InvalidArgumentError(
        absl::StrCat("its ", names.data, strings ? " are strings" : " are not strings"));
  }
  GARRAY_ASSIGN_OR_RETURN(Dataset data, OpenList(group, names.data, type));
  ColumnReader column(std::move(data), type.size);
  if (type.is_string()) {
    GARRAY_ASSIGN_OR_RETURN(column.ends_, OpenList(group, names.ends, kElementType<int64_t>));
  }
  return column;
}

absl::StatusOr<int64_t> ColumnReader::Measure(int64_t first, int64_t count, int64_t longest) {
  if (!ends_) return std::min(count, std::max<int64_t>(kPortionBytes / element_bytes_, 1));
  count = std::min(count, kMostStrings);
  bounds_.assign(count + 1, 0);
  const int64_t earlier = first > 0 ? 1 : 0;
  GARRAY_RETURN_IF_ERROR(
      ReadRange(*ends_, first - earlier, count + earlier, bounds_.data() + 1 - earlier));
  for (int64_t i = 0; i < count; ++i) {
    if (bounds_[i] < 0 || bounds_[i + 1] < bounds_[i] || bounds_[i + 1] > string_bytes()) {
      return absl::DataLossError(
          "the ends of its strings are out of order, so the file is damaged");
    }
    if (const int64_t length = bounds_[i + 1] - bounds_[i]; length > longest) {
      return absl::InvalidArgumentError(absl::StrCat("a string has ", length,
                                                     " bytes, over the limit of ", longest,
                                                     ", which TeamOptions::buffer_bytes sets"));
    }
    if (bounds_[i + 1] - bounds_[0] >= kPortionBytes) return i + 1;
  }
  return count;
}

absl::Status ColumnReader::Read(int64_t first, int64_t count) {
  if (!ends_) {
    bytes_.resize(count * element_bytes_);
    return ReadRange(data_, first, count, bytes_.data());
  }
  bytes_.resize(bounds_[count] - bounds_[0]);
  strings_.clear();
  for (int64_t i = 0; i < count; ++i) {
    strings_.push_back(Field(bytes_).substr(bounds_[i] - bounds_[0], bounds_[i + 1] - bounds_[i]));
  }
  return ReadRange(data_, bounds_[0], std::ssize(bytes_), bytes_.data());
}

FieldList ColumnReader::fields() const {
  if (ends_) return {strings_.data(), strings_.size()};
  return FieldList::Packed(bytes_.data(), std::ssize(bytes_) / element_bytes_, element_bytes_);
}

}  // namespace garray::internal
