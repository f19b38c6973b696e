#include "garray/io/internal/file_reader.h"

#include <hdf5.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/internal/hash.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/map_core.h"
#include "garray/io/internal/array_io.h"
#include "garray/io/internal/format.h"
#include "garray/io/internal/group_io.h"
#include "garray/io/internal/hdf5.h"
#include "garray/io/internal/listing.h"
#include "garray/io/internal/map_io.h"
#include "garray/io/internal/process_limits.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

absl::Status CheckVersion(hid_t file) {
  const absl::StatusOr<AnyValue> value = ReadAttribute(file, kFormatAttribute);
  if (absl::IsNotFound(value.status())) return absl::OkStatus();  // Another program's file.
  const absl::StatusOr<int64_t> version = value.ok() ? value->As<int64_t>() : value.status();
  if (!version.ok()) return About("attribute", kFormatAttribute, version.status());
  if (*version == kFormatVersion) return absl::OkStatus();
  return absl::UnimplementedError(absl::StrCat("it has format version ", *version,
                                               ", and this garray reads version ", kFormatVersion));
}

// Of the file's size and its start, where HDF5 keeps the attributes and the first checksums.
uint64_t Fingerprint(hid_t file) {
  const Hdf5Scope scope;
  void* descriptor = nullptr;
  hsize_t size = 0;
  H5Fget_filesize(file, &size);
  std::string start(4096, '\0');
  if (H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) < 0 ||
      pread(*static_cast<int*>(descriptor), start.data(), start.size(), 0) < 0) {
    return size;
  }
  return StableHash(start.data(), start.size(), size);
}

absl::Status CheckShape(CoordSpan shape, int dims, CoordSpan wanted = {}) {
  if (std::ssize(shape) != dims) {
    return absl::InvalidArgumentError(absl::StrCat("it has shape ", FormatIndex(shape), ", with ",
                                                   shape.size(), " dimensions and not ", dims));
  }
  if (wanted.empty() || std::ranges::equal(shape, wanted)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "it has shape ", FormatIndex(shape), ", but the distribution has ", FormatIndex(wanted)));
}

}  // namespace

FileReader::FileReader(Team team, std::string path)
    : team_(std::move(team)), path_(std::move(path)) {}

FileReader::~FileReader() = default;

absl::StatusOr<std::shared_ptr<const FileReader>> FileReader::Open(const Team& team,
                                                                   const std::string& path) {
  auto reader = std::make_shared<FileReader>(team, path);
  GARRAY_RETURN_IF_ERROR(team.Agree("CheckpointReader::Open", path));
  GARRAY_RETURN_IF_ERROR(team.Agree(About("checkpoint", path, reader->OpenHere())));
  // Another job may have replaced it meanwhile, or each node may have its own.
  GARRAY_ASSIGN_OR_RETURN(const std::vector<uint64_t> marks,
                          team.AllGather(Fingerprint(**reader->file_)));
  if (std::ranges::count(marks, marks[0]) == team.size()) return reader;
  return About("checkpoint", path,
               absl::UnavailableError("the ranks opened different files of that name"));
}

absl::Status FileReader::OpenHere() {
  struct stat facts = {};
  if (stat(path_.c_str(), &facts) != 0 || access(path_.c_str(), R_OK) != 0) {
    const int error = errno;
    return absl::ErrnoToStatus(error, absl::StrCat("rank ", team_.rank(), " cannot open it"));
  }
  if (!S_ISREG(facts.st_mode)) return absl::InvalidArgumentError("it is not a regular file");
  GARRAY_RETURN_IF_ERROR(CheckSpareDescriptors(team_, 1));
  GARRAY_RETURN_IF_ERROR(CheckSpareMemory(team_));
  const Hdf5Scope scope;
  if (H5Fis_hdf5(path_.c_str()) == 0) {
    return absl::InvalidArgumentError(facts.st_size == 0 ? "it is empty"
                                                         : "it is not an HDF5 file");
  }
  const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(*access, false, true);
  H5Pset_fapl_sec2(*access);
  file_ = std::make_unique<Hdf5Id>(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, *access));
  const auto add_name = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/,
                           void* names) {
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    return herr_t{0};
  };
  // In any other order HDF5 makes a table, and frees its unset entries if the file is damaged
  // (HDFGroup/hdf5 5936).
  if (!file_->valid() ||
      H5Literate(**file_, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add_name, &names_) < 0) {
    return Hdf5Error(absl::StatusCode::kDataLoss, "it is truncated or damaged");
  }
  std::ranges::sort(names_);
  return CheckVersion(**file_);
}

absl::Status FileReader::Blame(absl::string_view kind, const std::string& name,
                               const absl::Status& status) const {
  return About("checkpoint", path_, About(kind, name, status));
}

absl::Status FileReader::BeginReading(const std::string& name) const {
  constexpr size_t kMostListed = 20;
  GARRAY_RETURN_IF_ERROR(CheckSpareMemory(team_));
  const Hdf5Scope scope;
  // A step at a time, since HDF5 fails alike for a missing group and for a damaged one.
  htri_t exists = name.empty() || absl::StrContains(name, '\0') ? 0 : 1;
  for (size_t end = 0; exists > 0 && end != std::string::npos;) {
    end = name.find('/', end + 1);
    const std::string path = name.substr(0, end);
    exists = H5Lexists(**file_, path.c_str(), H5P_DEFAULT);
    if (exists <= 0 || end == std::string::npos) continue;
    const Hdf5Id parent(H5Oopen(**file_, path.c_str(), H5P_DEFAULT));
    if (parent.valid() && H5Iget_type(*parent) != H5I_GROUP) exists = 0;
  }
  if (exists > 0) return absl::OkStatus();
  if (exists < 0) return Hdf5Error(absl::StatusCode::kDataLoss, "cannot look it up");
  const auto listed = std::span(names_).first(std::min(names_.size(), kMostListed));
  return absl::NotFoundError(
      absl::StrCat("there is none of that name; the file holds ",
                   names_.empty() ? "nothing" : absl::StrJoin(listed.begin(), listed.end(), ", "),
                   names_.size() > kMostListed ? " and more" : ""));
}

absl::StatusOr<std::vector<int64_t>> FileReader::Shape(const std::string& name,
                                                       std::optional<int> dims) const {
  GARRAY_RETURN_IF_ERROR(Blame("array", name, BeginReading(name)));
  const absl::StatusOr<Dataset> dataset = Dataset::Open(**file_, name, std::nullopt);
  GARRAY_RETURN_IF_ERROR(Blame("array", name, dataset.status()));
  if (dims) GARRAY_RETURN_IF_ERROR(Blame("array", name, CheckShape(dataset->shape(), *dims)));
  return dataset->shape();
}

absl::StatusOr<AnyValue> FileReader::Attribute(const std::string& name,
                                               std::optional<ElementType> type) const {
  GARRAY_RETURN_IF_ERROR(Blame("attribute", name, CheckSpareMemory(team_)));
  absl::StatusOr<AnyValue> value = ReadAttribute(**file_, name);
  if (value.ok() && type) value = value->ConvertTo(*type);
  GARRAY_RETURN_IF_ERROR(Blame("attribute", name, value.status()));
  return value;
}

absl::StatusOr<std::vector<CheckpointEntry>> FileReader::List() const {
  const absl::Status room = CheckSpareMemory(team_);
  absl::StatusOr<std::vector<CheckpointEntry>> entries = room.ok() ? ListFile(**file_) : room;
  GARRAY_RETURN_IF_ERROR(About("checkpoint", path_, entries.status()));
  return entries;
}

absl::StatusOr<std::vector<std::string>> FileReader::GroupNames(const GroupKind& kind) const {
  GARRAY_RETURN_IF_ERROR(About("checkpoint", path_, CheckSpareMemory(team_)));
  std::vector<std::string> groups = names_;
  std::erase_if(groups, [&](const std::string& name) { return !IsGroupOf(kind, **file_, name); });
  return groups;
}

absl::StatusOr<CheckpointEntry> FileReader::DescribeArray(const std::string& name) const {
  const absl::Status exists = BeginReading(name);
  absl::StatusOr<CheckpointEntry> entry =
      exists.ok() ? internal::DescribeArray(**file_, name) : exists;
  GARRAY_RETURN_IF_ERROR(Blame("array", name, entry.status()));
  return entry;
}

absl::StatusOr<CheckpointEntry> FileReader::BeginArray(const std::string& name,
                                                       const Wanted& wanted) const {
  const auto describe = [&]() -> absl::StatusOr<CheckpointEntry> {
    GARRAY_RETURN_IF_ERROR(BeginReading(name));
    GARRAY_ASSIGN_OR_RETURN(const Dataset dataset, Dataset::Open(**file_, name, wanted.type));
    if (wanted.dims)
      GARRAY_RETURN_IF_ERROR(CheckShape(dataset.shape(), *wanted.dims, wanted.shape));
    return internal::DescribeArray(**file_, name);
  };
  absl::StatusOr<CheckpointEntry> entry = describe();
  GARRAY_RETURN_IF_ERROR(team_.Agree("CheckpointReader::LoadArray",
                                     absl::StrCat(name, " of ", path_),
                                     Blame("array", name, entry.status())));
  return entry;
}

absl::StatusOr<CheckpointEntry> FileReader::BeginMap(const std::string& name) const {
  const absl::Status exists = BeginReading(name);
  absl::StatusOr<CheckpointEntry> entry = exists.ok() ? DescribeMap(**file_, name) : exists;
  GARRAY_RETURN_IF_ERROR(team_.Agree("CheckpointReader::LoadMap", absl::StrCat(name, " of ", path_),
                                     Blame("map", name, entry.status())));
  return entry;
}

absl::StatusOr<std::vector<int64_t>> FileReader::BeginGroup(const GroupKind& kind,
                                                            const std::string& name) const {
  const absl::Status exists = BeginReading(name);
  absl::StatusOr<std::vector<int64_t>> attributes =
      exists.ok() ? ReadGroupAttributes(kind, **file_, name) : exists;
  GARRAY_RETURN_IF_ERROR(team_.Agree(kind.operation, absl::StrCat(name, " of ", path_),
                                     Blame(kind.noun, name, attributes.status())));
  return attributes;
}

absl::Status FileReader::FillArray(const std::string& name, const ArrayCore& array) const {
  const absl::Status room = CheckSpareMemory(team_);  // The array may have taken the last of it.
  const absl::StatusOr<Dataset> dataset =
      room.ok() ? Dataset::Open(**file_, name, array.type()) : room;
  GARRAY_RETURN_IF_ERROR(team_.Agree(Blame("array", name, dataset.status())));
  return Blame("array", name, ReadArray(*dataset, array));
}

absl::Status FileReader::FillMap(const std::string& name, MapCore& map) const {
  if (&StateOf(map.team()) != &StateOf(team_)) {
    return Blame("map", name,
                 absl::InvalidArgumentError("the map to load it into is of another team"));
  }
  return Blame("map", name, ReadMap(**file_, name, map));
}

}  // namespace garray::internal
