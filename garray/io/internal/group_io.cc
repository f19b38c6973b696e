#include "garray/io/internal/group_io.h"

#include <hdf5.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/status_macros.h"
#include "garray/io/internal/array_io.h"
#include "garray/io/internal/hdf5.h"

namespace garray::internal {

absl::Status WriteGroup(const GroupContents& contents, const std::string& name, hid_t file) {
  const Team& team = contents.arrays.front().second.team();
  const GroupKind& kind = *contents.kind;
  const absl::StatusOr<Hdf5Id> group = CreateGroup(file, name);
  GARRAY_RETURN_IF_ERROR(team.Agree(group.status()));
  absl::Status own = WriteAttribute(**group, kind.mark, kind.version);
  for (size_t i = 0; i < kind.attributes.size(); ++i)
    own.Update(WriteAttribute(**group, kind.attributes[i], contents.attributes[i]));
  GARRAY_RETURN_IF_ERROR(team.Agree(own));
  for (const auto& [part, array] : contents.arrays) {
    GARRAY_RETURN_IF_ERROR(WriteArray(*AnyArrayAccess::CoreOf(array), part, **group));
  }
  return absl::OkStatus();
}

bool IsGroupOf(const GroupKind& kind, hid_t file, const std::string& name) {
  const Hdf5Scope scope;
  return H5Aexists_by_name(file, name.c_str(), kind.mark, H5P_DEFAULT) > 0;
}

absl::StatusOr<std::vector<int64_t>> ReadGroupAttributes(const GroupKind& kind, hid_t file,
                                                         const std::string& name) {
  const Hdf5Scope scope;
  const Hdf5Id group(H5Oopen(file, name.c_str(), H5P_DEFAULT));
  if (!group.valid()) return Hdf5Error(absl::StatusCode::kDataLoss, "cannot open it");
  if (!IsGroupOf(kind, file, name))
    return absl::InvalidArgumentError(absl::StrCat("it is not a ", kind.noun));
  const auto read = [&](const char* attribute) {
    const absl::StatusOr<AnyValue> value = ReadAttribute(*group, attribute);
    const absl::StatusOr<int64_t> number = value.ok() ? value->As<int64_t>() : value.status();
    return number.ok() ? number : About("attribute", attribute, number.status());
  };
  GARRAY_ASSIGN_OR_RETURN(const int64_t version, read(kind.mark));
  if (version != kind.version) {
    return absl::UnimplementedError(absl::StrCat("it has the layout of version ", version,
                                                 ", and this garray reads version ", kind.version));
  }
  std::vector<int64_t> values;
  for (const char* attribute : kind.attributes) {
    GARRAY_ASSIGN_OR_RETURN(values.emplace_back(), read(attribute));
  }
  return values;
}

}  // namespace garray::internal
