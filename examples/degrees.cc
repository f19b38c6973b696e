// Prints the largest in- and out-degrees of a directed graph.
//
//   mpirun -n 4 bazel-bin/examples/degrees EDGE_LIST [OPTION...]
//
// Each rank reads its own part of the file, and for every edge adds one to two counters in global
// arrays, whichever ranks own them. An UpdateBuffer applies the additions in batches. They are
// atomic, so none is lost.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <iterator>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "examples/team_options.h"
#include "garray/garray.h"
#include "garray/graph/files/read_graph.h"

namespace {

using ::garray::examples::CommandLine;
using Counters = garray::Array<int64_t>;

struct Vertex {
  int64_t id;
  int64_t degree;

  // Larger degrees come first, and among equal ones smaller ids.
  bool operator<(const Vertex& other) const {
    return degree != other.degree ? degree > other.degree : id < other.id;
  }
};

// Collective. Each rank offers the largest `top` of its own block, and rank 0 prints the winners.
absl::Status PrintLargest(const Counters& degrees, int64_t top) {
  const auto block = degrees.Local();
  std::set<Vertex> own;
  for (int64_t i = 0; i < block.size(); ++i) {
    if (block(i) > 0) own.insert({.id = block.GlobalIndex(0, i), .degree = block(i)});
    if (std::ssize(own) > top) own.erase(std::prev(own.end()));
  }
  GARRAY_ASSIGN_OR_RETURN(std::vector<Vertex> all,
                          degrees.team().AllGather(std::vector<Vertex>(own.begin(), own.end())));
  if (degrees.team().rank() != 0) return absl::OkStatus();

  std::sort(all.begin(), all.end());
  all.resize(std::min(std::ssize(all), top));
  std::cout << "largest " << degrees.name() << ":\n";
  for (const auto& [id, degree] : all) std::cout << "  " << degree << " (vertex " << id << ")\n";
  return absl::OkStatus();
}

absl::Status CountDegrees(const garray::Team& team, const std::string& path,
                          garray::ReadGraphOptions options, int64_t top) {
  const auto for_each_own_edge = [&](const auto& visit) {
    return garray::ReadArcs(team, path, options, visit);
  };

  // A first pass finds how long the arrays must be.
  int64_t edges = 0;
  int64_t last_id = 0;
  GARRAY_RETURN_IF_ERROR(for_each_own_edge([&](int64_t source, int64_t target, double /*weight*/) {
    ++edges;
    last_id = std::max({last_id, source, target});
  }));
  options.warn = [](const std::string& /*message*/) {};  // The second pass would repeat them.
  GARRAY_ASSIGN_OR_RETURN(edges, team.AllReduce(edges, garray::Op::kSum));
  GARRAY_ASSIGN_OR_RETURN(last_id, team.AllReduce(last_id, garray::Op::kMax));

  const auto make_counters = [&](const std::string& name) -> absl::StatusOr<Counters> {
    auto counters = Counters::Create(team, {std::min(last_id, INT64_MAX - 1) + 1}, {.name = name});
    if (counters.ok()) return counters;
    return absl::Status(counters.status().code(),
                        absl::StrCat(path, ": cannot keep a counter for every id up to ", last_id,
                                     ": ", counters.status().message()));
  };
  GARRAY_ASSIGN_OR_RETURN(Counters in, make_counters("in-degrees"));
  GARRAY_ASSIGN_OR_RETURN(Counters out, make_counters("out-degrees"));

  GARRAY_ASSIGN_OR_RETURN(auto in_updates, garray::UpdateBuffer<int64_t>::Create(in));
  GARRAY_ASSIGN_OR_RETURN(auto out_updates, garray::UpdateBuffer<int64_t>::Create(out));
  GARRAY_RETURN_IF_ERROR(for_each_own_edge([&](int64_t source, int64_t target, double /*weight*/) {
    out_updates.Push(source, 1);
    in_updates.Push(target, 1);
  }));
  in_updates.Flush();
  out_updates.Flush();
  GARRAY_RETURN_IF_ERROR(team.Sync());  // Now every rank's additions have arrived.

  if (team.rank() == 0) std::cout << "edges: " << edges << "\n";
  GARRAY_RETURN_IF_ERROR(PrintLargest(in, top));
  return PrintLargest(out, top);
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    std::string path;
    std::string format;
    garray::ReadGraphOptions options = {.weighted = false};
    int64_t top = 3;
    CommandLine command_line("Prints the largest in- and out-degrees of a directed graph.");
    command_line.AddArgument("FILE", path, "An edge list: a source and a target id on each line");
    command_line.AddOption("--top", top, "How many vertices to list", 1, 1'000'000);
    command_line.AddChoice("--format", format,
                           "Whether a line is an edge, or a vertex and its neighbours",
                           {"edges", "adjlist"});
    command_line.AddText("--source-column", "COLUMN", options.source_column,
                         "The sources' name in the header row, or their column's number from 1");
    command_line.AddText("--target-column", "COLUMN", options.target_column,
                         "The same for the targets");
    command_line.AddOption("--header-lines", options.header_lines,
                           "How many lines at the top are no edges", 0, INT64_MAX);
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    if (format == "edges") options.format = garray::GraphFormat::kEdgeList;
    if (format == "adjlist") options.format = garray::GraphFormat::kAdjacencyList;
    return proceed ? CountDegrees(team, path, options, top) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}
