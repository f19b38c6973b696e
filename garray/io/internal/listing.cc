#include "garray/io/internal/listing.h"

#include <iterator>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/status_macros.h"
#include "garray/io/internal/format.h"
#include "garray/io/internal/hdf5.h"
#include "garray/io/internal/map_io.h"
#include "garray/layout/internal/layout.h"

namespace garray::internal {
namespace {

using EntryKind = CheckpointEntry::Kind;

// What an iteration of HDF5's calls with each name.
template <class Info>
herr_t AddName(hid_t /*parent*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::set<std::string>*>(names)->emplace(name);
  return 0;
}

CheckpointEntry OrUnloadable(absl::StatusOr<CheckpointEntry> entry, EntryKind kind,
                             const std::string& name) {
  return entry.ok() ? *std::move(entry) : CheckpointEntry{kind, name, entry.status()};
}

absl::StatusOr<CheckpointEntry> DescribeAttribute(hid_t file, const std::string& name) {
  GARRAY_ASSIGN_OR_RETURN(const AnyValue value, ReadAttribute(file, name));
  return CheckpointEntry{.kind = EntryKind::kAttribute, .name = name, .type = value.type()};
}

}  // namespace

absl::StatusOr<CheckpointEntry> DescribeArray(hid_t file, const std::string& name) {
  GARRAY_ASSIGN_OR_RETURN(const ElementType type, Dataset::TypeOf(file, name));
  GARRAY_ASSIGN_OR_RETURN(const Dataset dataset, Dataset::Open(file, name, type));
  GARRAY_RETURN_IF_ERROR(CheckDimensionCount(std::ssize(dataset.shape())));
  return CheckpointEntry{
      .kind = EntryKind::kArray, .name = name, .type = type, .shape = dataset.shape()};
}

absl::StatusOr<std::vector<CheckpointEntry>> ListFile(hid_t file) {
  const Hdf5Scope scope;
  std::set<std::string> paths;
  std::set<std::string> attributes;
  if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, AddName<H5L_info_t>, &paths) < 0 ||
      H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, AddName<H5A_info_t>, &attributes) <
          0) {
    return Hdf5Error(absl::StatusCode::kDataLoss, "it is truncated or damaged");
  }

  std::vector<CheckpointEntry> entries;
  for (const std::string& path : paths) {
    const Hdf5Id object(H5Oopen(file, path.c_str(), H5P_DEFAULT));
    if (!object.valid() || H5Iget_type(*object) == H5I_DATASET) {
      entries.push_back(OrUnloadable(DescribeArray(file, path), EntryKind::kArray, path));
      continue;
    }
    // A group is a map if it reads as one, or if garray wrote it. Its datasets are then no arrays.
    absl::StatusOr<CheckpointEntry> map = DescribeMap(file, path);
    if (!map.ok() && !HasChecksum(*object)) continue;
    entries.push_back(OrUnloadable(std::move(map), EntryKind::kMap, path));
    for (const char* part : {kKeyNames.data, kKeyNames.ends, kValueNames.data, kValueNames.ends}) {
      paths.erase(absl::StrCat(path, "/", part));
    }
  }
  for (const std::string& name : attributes) {
    if (absl::StartsWith(name, kReservedPrefix)) continue;
    entries.push_back(OrUnloadable(DescribeAttribute(file, name), EntryKind::kAttribute, name));
  }
  return entries;
}

}  // namespace garray::internal
