
#ifndef GARRAY_IO_INTERNAL_FILE_READER_H_
#define GARRAY_IO_INTERNAL_FILE_READER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/any_value.h"
#include "garray/containers/internal/map_core.h"
#include "garray/io/checkpoint_entry.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/team.h"

namespace garray::internal {

class Hdf5Id;
struct GroupKind;

// The untyped body of CheckpointReader. Each rank opens the file by itself, so closing it waits for
// nobody, and a damaged one cannot leave ranks in different calls of HDF5.
class FileReader {
 public:
  // Collective.
  static absl::StatusOr<std::shared_ptr<const FileReader>> Open(const Team& team,
                                                                const std::string& path);
  FileReader(Team team, std::string path);
  ~FileReader();

  const Team& team() const { return team_; }
  const std::vector<std::string>& names() const { return names_; }
  absl::StatusOr<std::vector<int64_t>> Shape(const std::string& name,
                                             std::optional<int> dims) const;
  absl::StatusOr<AnyValue> Attribute(const std::string& name,
                                     std::optional<ElementType> type) const;

  absl::StatusOr<std::vector<CheckpointEntry>> List() const;
  absl::StatusOr<std::vector<std::string>> GroupNames(const GroupKind& kind) const;
  absl::StatusOr<CheckpointEntry> DescribeArray(const std::string& name) const;

  // What a load asks of an array, as far as it is set.
  struct Wanted {
    std::optional<ElementType> type = {};
    std::optional<int> dims = {};
    CoordSpan shape = {};
  };

  // Collective. They describe the array, if it is as `wanted`, or the map; or return the
  // attributes of a group.
  absl::StatusOr<CheckpointEntry> BeginArray(const std::string& name, const Wanted& wanted) const;
  absl::StatusOr<CheckpointEntry> BeginMap(const std::string& name) const;
  absl::StatusOr<std::vector<int64_t>> BeginGroup(const GroupKind& kind,
                                                  const std::string& name) const;

  // Collective.
  absl::Status FillArray(const std::string& name, const ArrayCore& array) const;
  absl::Status FillMap(const std::string& name, MapCore& map) const;

  // `status` with the file's name and the object's in its message.
  absl::Status Blame(absl::string_view kind, const std::string& name,
                     const absl::Status& status) const;

 private:
  absl::Status OpenHere();
  // Checks that this rank has the memory to call HDF5, and that the file holds `name`.
  absl::Status BeginReading(const std::string& name) const;

  Team team_;
  std::string path_;
  std::unique_ptr<Hdf5Id> file_;
  std::vector<std::string> names_;
};

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_FILE_READER_H_
