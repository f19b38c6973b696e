#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/betweenness.h"
#include "garray/graph/bfs.h"
#include "garray/graph/builder.h"
#include "garray/graph/clustering.h"
#include "garray/graph/communities.h"
#include "garray/graph/components.h"
#include "garray/graph/cores.h"
#include "garray/graph/files/read_graph.h"
#include "garray/graph/graph.h"
#include "garray/graph/kronecker.h"
#include "garray/graph/neighbor_table.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/shortest_paths.h"
#include "garray/graph/strong_components.h"
#include "garray/graph/transforms.h"
#include "garray/graph/triangles.h"
#include "garray/graph/vertex_values.h"
#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"
#include "python/binding/values.h"

namespace garray::python {
namespace {

using HeldGraph = Held<Graph>;

// Make, for a `body` that returns a typed array.
template <class Body>
Held<AnyArray> MakeProperty(Body body) {
  return Make([&]() -> absl::StatusOr<AnyArray> {
    GARRAY_ASSIGN_OR_RETURN(auto array, body());
    return AnyArray(array);
  });
}

template <class T>
auto Kernel(absl::StatusOr<Array<T>> (*run)(const Graph&)) {
  return [run](const HeldGraph& graph) { return MakeProperty([&] { return run(*graph); }); };
}

// A property with `value_of(local, vertex)` for each vertex.
template <class ValueOf>
Held<AnyArray> Tabulate(const HeldGraph& graph, const char* name, ValueOf value_of) {
  return MakeProperty([&]() -> absl::StatusOr<Array<int64_t>> {
    // This refuses a graph that has been freed.
    GARRAY_ASSIGN_OR_RETURN(auto values, VertexValues<int64_t>::Create(*graph));
    const LocalGraph local = graph->Local();
    for (const LocalVertex vertex : local.Own()) values[vertex] = value_of(local, vertex);
    return values.ToArray(name);
  });
}

// Vertices are an array of ids, or a tuple of names.
template <class Vertex>
std::vector<Vertex> VerticesOf(nb::handle given) {
  if constexpr (std::is_same_v<Vertex, int64_t>) {
    const std::span<const int64_t> ids = nb::cast<Memory>(given).As<int64_t>();
    return {ids.begin(), ids.end()};
  } else {
    std::vector<Vertex> names;
    for (const nb::handle name : nb::cast<nb::tuple>(given)) names.push_back(TextOf(name));
    return names;
  }
}

template <class Vertex>
HeldGraph Build(const Held<Team>& team, nb::handle source_list, nb::handle target_list,
                const std::optional<Memory>& weight_list, nb::handle vertex_list,
                const GraphOptions& options) {
  const std::vector<Vertex> sources = VerticesOf<Vertex>(source_list);
  const std::vector<Vertex> targets = VerticesOf<Vertex>(target_list);
  const std::vector<Vertex> vertices = VerticesOf<Vertex>(vertex_list);
  const std::span<const double> weights =
      weight_list ? weight_list->As<double>() : std::span<double>();
  return Make([&] {
    GraphBuilder builder;
    for (size_t i = 0; i < std::min(sources.size(), targets.size()); ++i) {
      i < weights.size() ? builder.AddEdge(sources[i], targets[i], weights[i])
                         : builder.AddEdge(sources[i], targets[i]);
    }
    for (const Vertex vertex : vertices) builder.AddVertex(vertex);
    return builder.Build(*team, options);
  });
}

// Returns the graph, and on the first rank the reader's warnings.
std::pair<HeldGraph, nb::list> Read(const Held<Team>& team, const nb::bytes& file,
                                    ReadGraphOptions options) {
  const std::string path(TextOf(file));
  std::vector<std::string> warnings;
  options.warn = [&](const std::string& warning) { warnings.push_back(warning); };
  HeldGraph graph = Make([&] { return ReadGraph(*team, path, options); });
  nb::list texts;
  for (const std::string& warning : warnings) texts.append(ToPython(warning));
  return {std::move(graph), texts};
}

absl::StatusOr<const VertexNames*> NamesOf(const Graph& graph) {
  if (graph.vertex_names() != nullptr) return graph.vertex_names();
  return absl::InvalidArgumentError("the graph's vertices have no names, or it has been freed");
}

void BindOptions(nb::module_& module) {
  nb::enum_<RepeatedArcs>(module, "Repeats")
      .value("least", RepeatedArcs::kLeast)
      .value("greatest", RepeatedArcs::kGreatest)
      .value("sum", RepeatedArcs::kSum);
  nb::enum_<VertexPlacement>(module, "Placement")
      .value("by_id", VertexPlacement::kById)
      .value("scattered", VertexPlacement::kScattered);
  nb::enum_<GraphFormat>(module, "Format")
      .value("edges", GraphFormat::kEdgeList)
      .value("mtx", GraphFormat::kMatrixMarket)
      .value("metis", GraphFormat::kMetis)
      .value("dimacs", GraphFormat::kDimacs)
      .value("adjlist", GraphFormat::kAdjacencyList);
  nb::class_<GraphOptions>(module, "GraphOptions")
      .def(nb::init<bool, RepeatedArcs, VertexPlacement, std::string>());
  nb::class_<ReadGraphOptions>(module, "ReadOptions")
      .def(nb::init<>())
      .def_rw("format", &ReadGraphOptions::format, nb::arg().none())
      .def_rw("directed", &ReadGraphOptions::directed)
      .def_rw("weighted", &ReadGraphOptions::weighted)
      .def_rw("names", &ReadGraphOptions::names)
      .def_rw("source_column", &ReadGraphOptions::source_column)
      .def_rw("target_column", &ReadGraphOptions::target_column)
      .def_rw("weight_column", &ReadGraphOptions::weight_column)
      .def_rw("header_lines", &ReadGraphOptions::header_lines, nb::arg().none())
      .def_rw("repeats", &ReadGraphOptions::repeats)
      .def_rw("placement", &ReadGraphOptions::placement)
      .def_rw("name", &ReadGraphOptions::name);
}

void BindKernels(nb::class_<HeldGraph>& graphs) {
  using Self = const HeldGraph&;
  graphs
      .def("bfs",
           [](Self graph, int64_t source) {
             SearchTree tree = Call([&] { return BreadthFirstSearch(*graph, source); });
             return std::pair(Held<AnyArray>(std::move(tree.depths)),
                              Held<AnyArray>(std::move(tree.parents)));
           })
      .def("shortest_paths",
           [](Self graph, int64_t source) {
             return MakeProperty([&] { return ShortestPaths(*graph, source); });
           })
      .def(
          "pagerank",
          [](Self graph, double damping, std::optional<int64_t> iterations,
             std::optional<double> tolerance) {
            return MakeProperty([&]() -> absl::StatusOr<Array<double>> {
              GARRAY_ASSIGN_OR_RETURN(PageRanks ranks,
                                      PageRank(*graph, {damping, iterations, tolerance}));
              return std::move(ranks.scores);
            });
          },
          nb::arg(), nb::arg().none(), nb::arg().none())
      .def("triangles",
           [](Self graph) {
             return MakeProperty([&]() -> absl::StatusOr<Array<int64_t>> {
               GARRAY_ASSIGN_OR_RETURN(Triangles triangles, CountTriangles(*graph));
               return std::move(triangles.counts);
             });
           })
      .def("communities",
           [](Self graph, int64_t iterations) {
             return MakeProperty([&] { return Communities(*graph, {iterations}); });
           })
      .def("betweenness",
           [](Self graph, const std::vector<int64_t>& sources) {
             return MakeProperty([&] { return Betweenness(*graph, sources); });
           })
      .def("sample_ids",
           [](Self graph, int64_t count, uint64_t seed) {
             return Call([&] { return SampleVertexIds(*graph, count, seed); });
           })
      .def("connected_components", Kernel(ConnectedComponents))
      .def("strong_components", Kernel(StrongComponents))
      .def("clustering", Kernel(ClusteringCoefficients))
      .def("core_numbers", Kernel(CoreNumbers));
}

void BindNeighborTable(nb::module_& module) {
  using Self = const Held<NeighborTable>&;
  const auto lists = [](NeighborLists made) {
    return nb::make_tuple(NewArray(std::move(made.starts)), NewArray(std::move(made.neighbors)),
                          NewArray(std::move(made.weights)));
  };
  nb::class_<Held<NeighborTable>>(module, "NeighborTable")
      .def_static("create",
                  [](const HeldGraph& graph, bool incoming, bool weights) {
                    return Make([&] { return NeighborTable::Create(*graph, {incoming, weights}); });
                  })
      .def("fetch",
           [=](Self table, const Memory& list) {
             const std::span<const int64_t> vertices = list.As<int64_t>();
             return lists(Call([&] { return table->Fetch(vertices); }));
           })
      .def("sample", [=](Self table, const Memory& list, int64_t count, uint64_t seed) {
        const std::span<const int64_t> vertices = list.As<int64_t>();
        std::mt19937_64 random(seed);
        return lists(Call([&] { return table->Sample(vertices, count, random); }));
      });
}

}  // namespace

void BindGraph(nb::module_& module) {
  using Self = const HeldGraph&;
  BindOptions(module);
  const auto given = nb::arg();
  nb::class_<HeldGraph> graphs(module, "Graph");
  graphs.def_static("read", Read)
      .def_static("of_ids", Build<int64_t>, given, given, given, nb::arg().none(), given, given)
      .def_static("of_names", Build<std::string_view>, given, given, given, nb::arg().none(), given,
                  given)
      .def_static("kronecker",
                  [](const Held<Team>& team, int scale, int edge_factor, uint64_t seed,
                     bool directed, bool weighted) {
                    return Make([&] {
                      return KroneckerGraph(*team, scale, {edge_factor, seed, directed, weighted});
                    });
                  })
      .def_prop_ro("name", [](Self graph) { return graph->name(); })
      .def_prop_ro("directed", [](Self graph) { return graph->directed(); })
      .def_prop_ro("weighted", [](Self graph) { return graph->weighted(); })
      .def_prop_ro("named", [](Self graph) { return graph->vertex_names() != nullptr; })
      .def_prop_ro("arc_count", [](Self graph) { return graph->arc_count(); })
      .def("free", Method(&Graph::Free))
      .def("ids",
           [](Self graph) {
             return Tabulate(graph, "ids", [](const LocalGraph& local, LocalVertex vertex) {
               return local.Id(vertex);
             });
           })
      .def("degrees",
           [](Self graph, bool incoming) {
             return Tabulate(graph, "degrees", [=](const LocalGraph& local, LocalVertex vertex) {
               return std::ssize(incoming ? local.InNeighbors(vertex) : local.Neighbors(vertex));
             });
           })
      .def("find",
           [](Self graph, const Memory& list) {
             const std::span<const int64_t> ids = list.As<int64_t>();
             return NewArray(Call([&] { return graph->CollectiveFindVertices(ids); }));
           })
      .def("names",
           [](Self graph, const Memory& list) {
             const std::span<const int64_t> ids = list.As<int64_t>();
             const auto names = Call([&]() -> absl::StatusOr<std::vector<std::string>> {
               GARRAY_ASSIGN_OR_RETURN(const VertexNames* table, NamesOf(*graph));
               return table->Names(ids);
             });
             return std::vector<AnyValue>(names.begin(), names.end());
           })
      .def("ids_of",
           [](Self graph, const nb::tuple& list) {
             const std::vector<std::string_view> views = VerticesOf<std::string_view>(list);
             return NewArray(Call([&]() -> absl::StatusOr<std::vector<int64_t>> {
               GARRAY_ASSIGN_OR_RETURN(const VertexNames* table, NamesOf(*graph));
               return table->Ids(std::vector<std::string>(views.begin(), views.end()));
             }));
           })
      .def("reverse", [](Self graph) { return Make([&] { return Reverse(*graph); }); })
      .def("symmetrize",
           [](Self graph, RepeatedArcs repeats) {
             return Make([&] { return Symmetrize(*graph, repeats); });
           })
      .def("subgraph", [](Self graph, const Held<AnyArray>& mask) {
        return Make([&]() -> absl::StatusOr<Graph> {
          GARRAY_ASSIGN_OR_RETURN(const Array<bool> flags, mask->As<bool>());
          GARRAY_ASSIGN_OR_RETURN(const auto keep, VertexValues<bool>::FromArray(*graph, flags));
          return SubgraphOfVertices(*graph, [&](LocalVertex vertex) { return keep[vertex]; });
        });
      });
  BindKernels(graphs);
  BindNeighborTable(module);
}

}  // namespace garray::python
