// A graph's group in a file. The graph package says which arrays it holds.
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/status_macros.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/stored_graph.h"
#include "garray/io/checkpoint.h"
#include "garray/io/internal/format.h"
#include "garray/io/internal/group_io.h"

namespace garray {
namespace internal {

const GroupKind& GraphGroup() {
  static const auto* const kKind =
      new GroupKind{"graph",
                    "CheckpointReader::LoadGraph",
                    kGraphAttribute,
                    kGraphVersion,
                    {kDirectedAttribute, kWeightedAttribute, kScatteredAttribute, kNamedAttribute}};
  return *kKind;
}

absl::StatusOr<GroupContents> ContentsOf(const Graph& graph) {
  GroupContents contents = {&GraphGroup(),
                            {int64_t{graph.directed()}, int64_t{graph.weighted()},
                             int64_t{graph.placement() == VertexPlacement::kScattered},
                             int64_t{graph.vertex_names() != nullptr}}};
  GARRAY_ASSIGN_OR_RETURN(contents.arrays, graph_internal::StoreGraph(graph));
  return contents;
}

}  // namespace internal

absl::StatusOr<std::vector<std::string>> CheckpointReader::GraphNames() const {
  return file_->GroupNames(internal::GraphGroup());
}

absl::StatusOr<Graph> CheckpointReader::LoadGraph(const std::string& name) const {
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> set,
                          file_->BeginGroup(internal::GraphGroup(), name));
  const graph_internal::GraphFlags flags = {set[0] != 0, set[1] != 0, set[2] != 0, set[3] != 0};
  bool blamed = false;  // The error of an array already names the file.
  const auto load = [&](const std::string& part,
                        const std::optional<Distribution<1>>& distribution) {
    const std::string path = absl::StrCat(name, "/", part);
    absl::StatusOr<AnyArray> array =
        distribution ? LoadAnyArray(path, *distribution) : LoadAnyArray(path);
    blamed = !array.ok();
    return array;
  };
  absl::StatusOr<Graph> graph = graph_internal::RestoreGraph(team(), name, flags, load);
  return graph.ok() || blamed ? std::move(graph) : file_->Blame("graph", name, graph.status());
}

}  // namespace garray
