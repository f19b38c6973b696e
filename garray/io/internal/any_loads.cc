// CheckpointReader's loads of objects whose types it learns from the file.
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/base/status_macros.h"
#include "garray/containers/any_hash_map.h"
#include "garray/io/checkpoint.h"
#include "garray/io/checkpoint_entry.h"
#include "garray/layout/any_distribution.h"

namespace garray {
namespace {

template <class Shape>
absl::StatusOr<AnyArray> CreateAndFill(const internal::FileReader& file,
                                       const CheckpointEntry& entry, const Shape& shape,
                                       AnyArrayOptions options) {
  if (options.name.empty()) options.name = entry.name;
  GARRAY_ASSIGN_OR_RETURN(AnyArray array,
                          AnyArray::Create(file.team(), entry.type, shape, options));
  GARRAY_RETURN_IF_ERROR(file.FillArray(entry.name, *internal::AnyArrayAccess::CoreOf(array)));
  return array;
}

}  // namespace

absl::StatusOr<AnyArray> CheckpointReader::LoadAnyArray(const std::string& name,
                                                        AnyArrayOptions options) const {
  GARRAY_ASSIGN_OR_RETURN(const CheckpointEntry entry, file_->BeginArray(name, {}));
  return CreateAndFill(*file_, entry, entry.shape, std::move(options));
}

absl::StatusOr<AnyArray> CheckpointReader::LoadAnyArray(const std::string& name,
                                                        const AnyDistribution& distribution,
                                                        AnyArrayOptions options) const {
  const AnyIndex shape = distribution.shape();
  GARRAY_ASSIGN_OR_RETURN(const CheckpointEntry entry,
                          file_->BeginArray(name, {.dims = distribution.dims(), .shape = shape}));
  return CreateAndFill(*file_, entry, distribution, std::move(options));
}

absl::StatusOr<AnyHashMap> CheckpointReader::LoadAnyMap(const std::string& name,
                                                        HashMapOptions options) const {
  GARRAY_ASSIGN_OR_RETURN(const CheckpointEntry entry, file_->BeginMap(name));
  if (options.name.empty()) options.name = name;
  GARRAY_ASSIGN_OR_RETURN(AnyHashMap map,
                          AnyHashMap::Create(team(), entry.key_type, entry.type, options));
  GARRAY_RETURN_IF_ERROR(file_->FillMap(name, *map.core_));
  return map;
}

}  // namespace garray
