#include "examples/graph_driver/checkpoints.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/io/checkpoint.h"

namespace garray::examples {

absl::StatusOr<Graph> LoadCheckpoint(const Team& team, const std::string& path,
                                     const std::string& name) {
  GARRAY_ASSIGN_OR_RETURN(const auto reader, CheckpointReader::Open(team, path));
  if (!name.empty()) return reader.LoadGraph(name);
  const absl::StatusOr<std::vector<std::string>> names = reader.GraphNames();
  GARRAY_RETURN_IF_ERROR(team.Agree(names.status()));
  if (names->size() == 1) return reader.LoadGraph(names->front());
  return absl::InvalidArgumentError(
      names->empty() ? absl::StrCat(path, " is an HDF5 file, but holds no graph that garray saved")
                     : absl::StrCat(path, " holds the graphs ", absl::StrJoin(*names, ", "),
                                    ": pick one with --graph"));
}

absl::Status SaveGraph(const std::string& path, const Graph& graph, const Properties& properties) {
  std::vector<CheckpointItem> items = {{"graph", graph}};
  for (const auto& [name, values] : properties) items.emplace_back(name, values);
  return SaveCheckpoint(graph.team(), path, items);
}

}  // namespace garray::examples
