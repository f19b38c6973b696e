// SaveCheckpoint: its checks, and the order in which it writes a file.
#include <hdf5.h>
#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/part.h"
#include "garray/io/checkpoint.h"
#include "garray/io/internal/array_io.h"
#include "garray/io/internal/contents.h"
#include "garray/io/internal/format.h"
#include "garray/io/internal/group_io.h"
#include "garray/io/internal/hdf5.h"
#include "garray/io/internal/map_io.h"
#include "garray/io/internal/process_limits.h"
#include "garray/io/internal/staged_file.h"
#include "garray/linear/internal/sparse_core.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/team.h"

#ifndef H5_HAVE_PARALLEL
#error "checkpoints need an HDF5 that was built for this MPI"
#endif

namespace garray::internal {
namespace {

constexpr size_t kLongestName = 255;
constexpr size_t kLongestText = 32 << 10;
constexpr int64_t kMostMetadataEach = 8 << 10;

// What is worked out before the file is made, by the objects' names.
struct Plans {
  std::map<std::string, MapPlan> maps;
  std::map<std::string, GroupContents> groups;
};

const char* KindOf(const Contents::Object& object) {
  if (object.matrix != nullptr) return "sparse matrix";
  return object.array ? "array" : object.map != nullptr ? "map" : "graph";
}

// What tells an object from the others of its team.
std::string IdentityOf(const Contents::Object& object) {
  if (object.matrix != nullptr) return SparseAccess::CoreOf(*object.matrix).label.identity();
  if (object.graph != nullptr)
    return absl::StrCat("graph ", graph_internal::PartOf(*object.graph).serial);
  return absl::StrCat(object.array ? object.array->identity() : object.map->label().identity());
}

absl::Status CheckName(const std::string& name) {
  if (name.empty() || name.size() > kLongestName || name.find('\0') != std::string::npos) {
    return absl::InvalidArgumentError(
        absl::StrCat("a name has 1 to ", kLongestName, " bytes, none of them zero"));
  }
  return absl::OkStatus();
}

absl::Status CheckObject(const Team& team, const Contents::Object& object) {
  GARRAY_RETURN_IF_ERROR(CheckName(object.name));
  if (absl::StrContains(object.name, '/') || object.name == ".") {
    return absl::InvalidArgumentError("a name has no '/', and is not \".\"");
  }
  const Team& own = object.array               ? object.array->team()
                    : object.map != nullptr    ? object.map->team()
                    : object.matrix != nullptr ? object.matrix->team()
                                               : object.graph->team();
  if (&StateOf(own) != &StateOf(team))
    return absl::InvalidArgumentError("it belongs to another team");
  if (object.matrix != nullptr) return SparseAccess::CoreOf(*object.matrix).CheckOpen();
  if (object.graph != nullptr) return graph_internal::PartOf(*object.graph).CheckOpen();
  return (object.array ? object.array->window() : object.map->window()).CheckOpen();
}

absl::Status CheckAttribute(const std::string& name, const AnyValue& value) {
  GARRAY_RETURN_IF_ERROR(CheckName(name));
  if (absl::StartsWith(name, kReservedPrefix)) {
    return absl::InvalidArgumentError(
        absl::StrCat("names from ", kReservedPrefix, " are reserved"));
  }
  const ElementType type = value.type();
  if (!type.is_string() && type != kElementType<bool> && !type.Has(Op::kMax)) {
    return absl::InvalidArgumentError("it is " + type.ToString() +
                                      ", not text, a bool or a real number");
  }
  if (const std::string_view text = value.bytes();
      type.is_string() && (text.size() > kLongestText || text.find('\0') != std::string::npos)) {
    return absl::InvalidArgumentError(
        absl::StrCat("text has at most ", kLongestText, " bytes, none of them zero: use an array"));
  }
  return absl::OkStatus();
}

// Collective. Syncs, and agrees that the ranks mean the same, and that it can be saved.
absl::Status Begin(const Team& team, const std::string& path, const Contents& contents) {
  absl::Status own = CheckSpareMemory(team);
  std::string arguments = path;
  std::set<std::string> names;
  const auto check_once = [&](const std::string& name, const absl::Status& checked) {
    return names.insert(name).second ? checked
                                     : absl::InvalidArgumentError("the name is used twice");
  };
  for (const Contents::Object& object : contents.objects) {
    if (!object.array && object.map == nullptr && object.graph == nullptr &&
        object.matrix == nullptr) {
      Fatal("SaveCheckpoint was given an item, an array or a map that was moved from");
    }
    own.Update(
        About(KindOf(object), object.name, check_once(object.name, CheckObject(team, object))));
    absl::StrAppend(&arguments, ", ", object.name, " = ", IdentityOf(object));
  }
  for (const auto& [name, value] : contents.attributes) {
    own.Update(About("attribute", name, check_once(name, CheckAttribute(name, value))));
    absl::StrAppend(&arguments, ", ", name, " = ", value.ToString(),
                    value.type().is_string() ? " as text" : "");
  }
  return SyncAndAgree(StateOf(team), "SaveCheckpoint", arguments, own);
}

int64_t MostFileBytes(const Contents& contents, const Plans& plans) {
  int64_t bytes = kMostMetadataEach * (4 + std::ssize(contents.objects));
  for (const Contents::Object& object : contents.objects) {
    if (object.array) bytes += object.array->layout().size() * object.array->type().size;
    if (object.map != nullptr) bytes += plans.maps.at(object.name).DataBytes(*object.map);
  }
  for (const auto& [name, group] : plans.groups) {
    for (const auto& [part, array] : group.arrays)
      bytes += kMostMetadataEach + (array.size() * array.type().size);
  }
  for (const auto& [name, value] : contents.attributes) {
    bytes += kMostMetadataEach + (value.type().is_string() ? 2 * std::ssize(value.bytes()) : 0);
  }
  return bytes;
}

absl::StatusOr<Hdf5Id> CreateFile(const Team& team, const std::string& path) {
  const Hdf5Scope scope;
  const Hdf5Id creation = CreationList(H5P_FILE_CREATE);
  const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_mpio(*access, StateOf(team).comm(), MPI_INFO_NULL);
  // The oldest layout whose metadata has checksums.
  H5Pset_libver_bounds(*access, H5F_LIBVER_V18, H5F_LIBVER_V18);
  Hdf5Id file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, *creation, *access));
  if (!file.valid()) return Hdf5Error(absl::StatusCode::kUnavailable, "MPI cannot open it");
  return file;
}

absl::Status CloseFile(Hdf5Id& file) {
  const Hdf5Scope scope;
  if (H5Fclose(file.release()) >= 0) return absl::OkStatus();
  return Hdf5Error(absl::StatusCode::kUnavailable, "cannot finish it");
}

absl::Status WriteObject(const Contents::Object& object, const Plans& plans, hid_t file) {
  const std::string& name = object.name;
  if (object.array) return WriteArray(*object.array, name, file);
  if (object.map != nullptr) return WriteMap(*object.map, name, plans.maps.at(name), file);
  return WriteGroup(plans.groups.at(name), name, file);
}

absl::Status Save(const Team& team, const std::string& path, const Contents& contents) {
  GARRAY_RETURN_IF_ERROR(Begin(team, path, contents));
  std::optional<BlockingLock> lock;  // Some of HDF5's calls are blocking collectives.
  if (StateOf(team).any_serves_with_threads()) lock.emplace(StateOf(team));
  Plans plans;
  for (const Contents::Object& object : contents.objects) {
    if (object.map != nullptr) {
      GARRAY_ASSIGN_OR_RETURN(plans.maps[object.name], MapPlan::Make(*object.map));
    } else if (object.graph != nullptr) {
      GARRAY_ASSIGN_OR_RETURN(plans.groups[object.name], ContentsOf(*object.graph));
    } else if (object.matrix != nullptr) {
      GARRAY_ASSIGN_OR_RETURN(plans.groups[object.name], ContentsOf(*object.matrix));
    }
  }
  StagedFile staged(team);
  GARRAY_RETURN_IF_ERROR(staged.Create(path, MostFileBytes(contents, plans)));
  absl::StatusOr<Hdf5Id> file = CreateFile(team, staged.PathForMpi());
  GARRAY_RETURN_IF_ERROR(team.Agree(file.status()));
  absl::Status own = WriteAttribute(**file, kFormatAttribute, kFormatVersion);
  for (const auto& [name, value] : contents.attributes)
    own.Update(WriteAttribute(**file, name, value));
  GARRAY_RETURN_IF_ERROR(team.Agree(own));
  for (const Contents::Object& object : contents.objects) {
    GARRAY_RETURN_IF_ERROR(About(KindOf(object), object.name, WriteObject(object, plans, **file)));
  }
  GARRAY_RETURN_IF_ERROR(team.Agree(CloseFile(*file)));
  return staged.Commit();
}

}  // namespace
}  // namespace garray::internal

absl::Status garray::SaveCheckpoint(const Team& team, const std::string& path,
                                    const std::vector<CheckpointItem>& items) {
  internal::Contents contents;
  for (const CheckpointItem& item : items) {
    if (const auto* object = std::get_if<CheckpointItem::Object>(&item.item_)) {
      contents.objects.push_back(*object);
    } else {
      contents.attributes.push_back(std::get<CheckpointItem::Attribute>(item.item_));
    }
  }
  // Each rank has its own path, which differs from the others' only if that is the mistake.
  return team.Agree(internal::About("checkpoint", path, internal::Save(team, path, contents)));
}
