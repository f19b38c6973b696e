// Takes the place of checkpoints.cc where there is no HDF5.
#include "examples/graph_driver/checkpoints.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray::examples {
namespace {

absl::Status NoHdf5(const std::string& path) {
  return absl::UnimplementedError(absl::StrCat(
      path, " is a checkpoint, and this program was built without HDF5: see docs/install.md"));
}

}  // namespace

absl::StatusOr<Graph> LoadCheckpoint(const Team& /*team*/, const std::string& path,
                                     const std::string& /*name*/) {
  return NoHdf5(path);
}

absl::Status SaveGraph(const std::string& path, const Graph& /*graph*/,
                       const Properties& /*properties*/) {
  return NoHdf5(path);
}

}  // namespace garray::examples
