#include "garray/graph/files/read_graph.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "garray/graph/builder.h"
#include "garray/graph/files/internal/graph_file.h"
#include "garray/graph/files/internal/names.h"
#include "garray/graph/files/internal/read_entries.h"
#include "garray/graph/internal/collective.h"
#include "spdlog/sinks/stdout_sinks.h"

namespace garray {
namespace graph_internal {
namespace {

struct Input {
  GraphFile edges;
  std::optional<GraphFile> vertices;  // Of a Graphalytics pair.
};

absl::StatusOr<Input> OpenHere(const std::string& path, const ReadGraphOptions& options,
                               std::unique_ptr<Parser> parser) {
  using Contents = GraphFile::Contents;
  GraphPaths paths = {.edges = path};
  if (options.format.value_or(GraphFormat::kEdgeList) == GraphFormat::kEdgeList) {
    GARRAY_ASSIGN_OR_RETURN(paths, FindGraphPaths(path));
  }
  const bool pair = !paths.vertices.empty();
  if (pair && options.names) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, ": the vertices of a Graphalytics pair are numbers, so --names does not apply"));
  }
  GARRAY_ASSIGN_OR_RETURN(
      GraphFile edges,
      GraphFile::Open(paths.edges, options, pair ? Contents::kEdges : Contents::kGraph,
                      std::move(parser)));
  Input input = {.edges = std::move(edges)};
  if (pair) {
    GARRAY_ASSIGN_OR_RETURN(input.vertices,
                            GraphFile::Open(paths.vertices, {}, Contents::kVertices));
  }
  return input;
}

std::string IfGiven(const char* option, const std::string& value) {
  return value.empty() ? "" : absl::StrCat(", ", option, " ", value);
}

// Writes rank 0's warning as garray's log would.
void LogWarning(const std::string& message) {
  spdlog::logger log("garray", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  log.set_pattern("[%n] [rank 0] [%l] %v");
  if (const char* level = std::getenv("GARRAY_LOG_LEVEL"); level != nullptr && *level != '\0') {
    log.set_level(spdlog::level::from_str(absl::AsciiStrToLower(level)));
  }
  log.warn(message);
}

// Collective, as are the functions below.
absl::StatusOr<Input> Open(const Team& team, const char* operation, const std::string& path,
                           const ReadGraphOptions& options,
                           std::unique_ptr<Parser> parser = nullptr) {
  absl::StatusOr<Input> input;
  try {
    input = OpenHere(path, options, std::move(parser));
  } catch (const std::bad_alloc&) {
    input = OutOfMemory(operation, team.rank());
  }
  const std::string arguments = absl::StrCat(
      path, options.format ? absl::StrCat(", format ", *options.format) : "",
      options.directed ? "" : ", undirected", options.weighted ? "" : ", unweighted",
      options.discard_weights ? ", discarding weights" : "",
      options.refuse_negative_weights ? ", refusing negative weights" : "",
      options.names ? ", names" : "", IfGiven("source column", options.source_column),
      IfGiven("target column", options.target_column),
      IfGiven("weight column", options.weight_column),
      options.header_lines ? absl::StrCat(", header lines ", *options.header_lines) : "");
  GARRAY_RETURN_IF_ERROR(team.Agree(operation, arguments, input.status()));
  const std::optional<GraphFile>& vertices = input->vertices;
  // Hosts may have different files under one name.
  const std::string sizes =
      absl::StrCat(path, " of ", input->edges.file_size(), " bytes",
                   vertices ? absl::StrCat(" and vertices of ", vertices->file_size()) : "");
  GARRAY_RETURN_IF_ERROR(team.Agree(operation, sizes, absl::OkStatus()));
  return input;
}

absl::Status FirstFault(const Team& team, const GraphFile& file, const Fault& fault) {
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(const int64_t first, team.AllReduce(fault.offset, Op::kMin));
  if (first == kNowhere) return absl::OkStatus();
  return team.Agree(fault.offset == first ? file.Explain(fault) : absl::OkStatus());
}

absl::Status ReadShare(const Team& team, const GraphFile& file, const ReadGraphOptions& options,
                       EdgeVisitor visit) {
  const FileShare share = {team.rank(), team.size()};
  const int64_t lines = file.CountLines(share);
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(const int64_t before, team.ExclusiveScan(lines, Op::kSum));
  Tally tally;
  GARRAY_RETURN_IF_ERROR(FirstFault(team, file, file.Read(share, before, visit, tally)));
  GARRAY_ASSIGN_OR_RETURN(const Tally total, team.AllReduce(tally, std::plus<Tally>()));
  GARRAY_RETURN_IF_ERROR(FirstFault(team, file, file.Check(total)));
  if (team.rank() == 0) {
    for (const std::string& warning : file.Warnings(total)) {
      options.warn ? options.warn(warning) : LogWarning(warning);
    }
  }
  return AgreeOnMemory(team);
}

absl::Status CheckHeader(const Team& team, const GraphFile& file, const ReadGraphOptions& options) {
  const Header& header = file.header();
  Fault fault;
  if (header.bipartite && !options.format) {
    fault = {0,
             "a bipartite KONECT graph numbers each side from 1, so its ids clash; renumber one "
             "side, or name the format (--format, or ReadGraphOptions::format) to take the ids as "
             "they are"};
  }
  GARRAY_RETURN_IF_ERROR(FirstFault(team, file, fault));
  absl::Status room = GraphBuilder::CheckMemory(team, header.last_id, header.edges,
                                                header.weighted && !options.discard_weights);
  if (!absl::IsResourceExhausted(room)) return room;
  return team.Agree(file.Explain({header.offset, std::string(room.message()), room.code()}));
}

// Fails if the graph has a vertex that the .v file, whose ids have `checksum`, does not list.
absl::Status CheckVertices(const Graph& graph, const GraphFile& edges, const GraphFile& vertices,
                           uint64_t checksum) {
  const std::span<const int64_t> own = graph.ids().Local().span();
  for (const int64_t id : own) checksum -= Scramble(static_cast<uint64_t>(id));
  GARRAY_ASSIGN_OR_RETURN(checksum, graph.team().AllReduce(checksum, std::plus<uint64_t>()));
  if (checksum == 0) return absl::OkStatus();

  // A vertex is unlisted, or merely listed twice. Each rank looks for its own in the whole file.
  std::vector<int64_t> sorted(own.begin(), own.end());
  std::ranges::sort(sorted);
  std::vector<bool> listed(sorted.size());
  const auto mark = [&](std::span<const FileEdge> lines, const NameList& /*names*/) {
    for (const FileEdge& line : lines) {
      const auto at = std::ranges::lower_bound(sorted, line.source);
      if (at != sorted.end() && *at == line.source) listed[at - sorted.begin()] = true;
    }
  };
  Tally ignored;
  GARRAY_RETURN_IF_ERROR(FirstFault(graph.team(), vertices, vertices.Read({}, 0, mark, ignored)));
  std::vector<int64_t> unlisted;
  for (size_t i = 0; i < sorted.size(); ++i) {
    if (!listed[i]) unlisted.push_back(sorted[i]);
  }
  const std::string cause =
      absl::StrCat("the edge names a vertex that is not in ", vertices.path());
  return FirstFault(graph.team(), edges, edges.FindEdgeAt(unlisted, cause));
}

absl::StatusOr<Graph> Build(const Team& team, const Input& input, const ReadGraphOptions& options) {
  GARRAY_RETURN_IF_ERROR(CheckHeader(team, input.edges, options));
  GraphBuilder builder;
  const auto add = [&](std::span<const FileEdge> edges, auto vertex) {
    for (const auto& [source, target, weight, imaginary] : edges) {
      if (target == kNoTarget) {
        builder.AddVertex(vertex(source));
      } else if (options.discard_weights || std::isnan(weight)) {
        builder.AddEdge(vertex(source), vertex(target));
      } else {
        builder.AddEdge(vertex(source), vertex(target), weight);
      }
    }
  };
  GARRAY_RETURN_IF_ERROR(ReadShare(team, input.edges, options,
                                   [&](std::span<const FileEdge> edges, const NameList& names) {
                                     if (!options.names) return add(edges, std::identity());
                                     add(edges, [&](int64_t index) { return names[index]; });
                                   }));

  const Header& header = input.edges.header();
  const int64_t share = header.last_id / team.size() + 1;
  const int64_t last = std::min(share * (team.rank() + 1), header.last_id);
  for (int64_t id = share * team.rank() + 1; id <= last; ++id) builder.AddVertex(id);
  uint64_t checksum = 0;
  if (input.vertices) {
    GARRAY_RETURN_IF_ERROR(
        ReadShare(team, *input.vertices, options,
                  [&](std::span<const FileEdge> lines, const NameList& /*names*/) {
                    for (const FileEdge& line : lines) {
                      builder.AddVertex(line.source);
                      checksum += Scramble(static_cast<uint64_t>(line.source));
                    }
                  }));
  }

  GARRAY_ASSIGN_OR_RETURN(
      Graph graph, builder.Build(team, {.directed = options.directed && !header.undirected,
                                        .repeats = options.discard_weights ? RepeatedArcs::kLeast
                                                                           : options.repeats,
                                        .placement = options.placement,
                                        .name = options.name}));
  if (input.vertices) {
    GARRAY_RETURN_IF_ERROR(CheckVertices(graph, input.edges, *input.vertices, checksum));
  }
  return graph;
}

}  // namespace

absl::StatusOr<Index<2>> ReadEntries(const Team& team, const std::string& path, ValueRange range,
                                     absl::FunctionRef<void(std::span<const FileEdge>)> visit) {
  constexpr const char* kName = "ReadMatrix";
  const ReadGraphOptions options = {.format = GraphFormat::kMatrixMarket};
  GARRAY_ASSIGN_OR_RETURN(const Input input,
                          Open(team, kName, path, options, MatrixMarketParser(range)));
  GARRAY_RETURN_IF_ERROR(UnlessOutOfMemory(team, kName, [&] {
    return ReadShare(
        team, input.edges, options,
        [&](std::span<const FileEdge> entries, const NameList& /*names*/) { visit(entries); });
  }));
  return Index<2>{input.edges.header().last_id, input.edges.header().columns};
}

}  // namespace graph_internal

absl::StatusOr<Graph> ReadGraph(const Team& team, const std::string& path,
                                const ReadGraphOptions& options) {
  GARRAY_ASSIGN_OR_RETURN(const auto input, graph_internal::Open(team, "ReadGraph", path, options));
  return graph_internal::UnlessOutOfMemory(
      team, "ReadGraph", [&] { return graph_internal::Build(team, input, options); });
}

absl::Status ReadArcs(
    const Team& team, const std::string& path, const ReadGraphOptions& options,
    absl::FunctionRef<void(int64_t source_id, int64_t target_id, double weight)> visit) {
  GARRAY_ASSIGN_OR_RETURN(const auto input, graph_internal::Open(team, "ReadArcs", path, options));
  if (options.names) {
    return absl::InvalidArgumentError("ReadArcs visits ids, and so takes no names: use ReadGraph");
  }
  const bool undirected = !options.directed || input.edges.header().undirected;
  const auto visit_arcs = [&](std::span<const graph_internal::FileEdge> edges,
                              const graph_internal::NameList& /*names*/) {
    for (const auto& [source, target, given, imaginary] : edges) {
      if (target == graph_internal::kNoTarget) continue;
      const double weight = options.discard_weights || std::isnan(given) ? 1 : given;
      visit(source, target, weight);
      if (undirected && source != target) visit(target, source, weight);
    }
  };
  return graph_internal::UnlessOutOfMemory(team, "ReadArcs", [&] {
    return graph_internal::ReadShare(team, input.edges, options, visit_arcs);
  });
}

}  // namespace garray
