#include "garray/io/internal/graph_io.h"

#include <hdf5.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/status_macros.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/stored_graph.h"
#include "garray/io/checkpoint.h"
#include "garray/io/internal/array_io.h"
#include "garray/io/internal/format.h"
#include "garray/io/internal/hdf5.h"

namespace garray {
namespace internal {

absl::Status WriteGraph(const Graph& graph, const std::string& name, const GraphArrays& arrays,
                        hid_t file) {
  const Team& team = graph.team();
  const absl::StatusOr<Hdf5Id> group = CreateGroup(file, name);
  GARRAY_RETURN_IF_ERROR(team.Agree(group.status()));
  absl::Status own = WriteAttribute(**group, kGraphAttribute, kGraphVersion);
  for (const auto& [attribute, holds] :
       {std::pair(kDirectedAttribute, graph.directed()),
        {kWeightedAttribute, graph.weighted()},
        {kScatteredAttribute, graph.placement() == VertexPlacement::kScattered},
        {kNamedAttribute, graph.vertex_names() != nullptr}}) {
    own.Update(WriteAttribute(**group, attribute, int64_t{holds}));
  }
  GARRAY_RETURN_IF_ERROR(team.Agree(own));
  for (const auto& [part, array] : arrays) {
    GARRAY_RETURN_IF_ERROR(WriteArray(*AnyArrayAccess::CoreOf(array), part, **group));
  }
  return absl::OkStatus();
}

bool IsGraph(hid_t file, const std::string& name) {
  const Hdf5Scope scope;
  return H5Aexists_by_name(file, name.c_str(), kGraphAttribute, H5P_DEFAULT) > 0;
}

absl::StatusOr<graph_internal::GraphFlags> ReadGraphFlags(hid_t file, const std::string& name) {
  const Hdf5Scope scope;
  const Hdf5Id group(H5Oopen(file, name.c_str(), H5P_DEFAULT));
  if (!group.valid()) return Hdf5Error(absl::StatusCode::kDataLoss, "cannot open it");
  if (!IsGraph(file, name)) return absl::InvalidArgumentError("it is not a graph");
  const auto read = [&](const char* attribute) {
    const absl::StatusOr<AnyValue> value = ReadAttribute(*group, attribute);
    const absl::StatusOr<int64_t> number = value.ok() ? value->As<int64_t>() : value.status();
    return number.ok() ? number : About("attribute", attribute, number.status());
  };
  GARRAY_ASSIGN_OR_RETURN(const int64_t version, read(kGraphAttribute));
  if (version != kGraphVersion) {
    return absl::UnimplementedError(absl::StrCat("it has the layout of version ", version,
                                                 ", and this garray reads version ",
                                                 kGraphVersion));
  }
  graph_internal::GraphFlags flags = {};
  for (const auto& [attribute, flag] : {std::pair(kDirectedAttribute, &flags.directed),
                                        {kWeightedAttribute, &flags.weighted},
                                        {kScatteredAttribute, &flags.scattered},
                                        {kNamedAttribute, &flags.named}}) {
    GARRAY_ASSIGN_OR_RETURN(const int64_t value, read(attribute));
    *flag = value != 0;
  }
  return flags;
}

}  // namespace internal

absl::StatusOr<Graph> CheckpointReader::LoadGraph(const std::string& name) const {
  GARRAY_ASSIGN_OR_RETURN(const graph_internal::GraphFlags flags, file_->BeginGraph(name));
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
