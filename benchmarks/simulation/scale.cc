// Runs a few workloads at any number of ranks, checks them, and prints for each the most that a
// rank spent: time by MPI's clock, calls of MPI, and heap beyond what it held before.
#include <mpi.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_format.h"
#include "benchmarks/simulation/counters.h"
#include "garray/garray.h"
#include "garray/graph/bfs.h"
#include "garray/graph/builder.h"
#include "garray/graph/kronecker.h"

namespace garray::bench {
namespace {

constexpr int64_t kBlock = 1024;  // Elements a rank.
constexpr int64_t kUpdates = 4096;
constexpr int kScale = 12;

absl::Status Simulate(const Team& team, const char* name, absl::FunctionRef<absl::Status()> work) {
  GARRAY_RETURN_IF_ERROR(team.Sync());
  MPI_Barrier(MPI_COMM_WORLD);
  Counters& own = OwnCounters();
  own = {};
  const double start = MPI_Wtime();
  const absl::Status status = work();
  std::array<int64_t, 5> most = {static_cast<int64_t>(1e9 * (MPI_Wtime() - start)), own.messages,
                                 own.flushes, own.collectives, own.peak_heap_bytes};
  MPI_Barrier(MPI_COMM_WORLD);
  GARRAY_RETURN_IF_ERROR(team.Agree(status));
  GARRAY_RETURN_IF_ERROR(team.AllReduce(most, most, Op::kMax));
  if (team.rank() == 0) {
    std::cout << absl::StrFormat("%-16s%6d%14.1f%10d%9d%13d%10.1f\n", name, team.size(),
                                 static_cast<double>(most[0]) / 1e3, most[1], most[2], most[3],
                                 static_cast<double>(most[4]) / 1024)
              << std::flush;
  }
  return absl::OkStatus();
}

absl::Status ExpectSum(const Array<int64_t>& array, int64_t expected) {
  GARRAY_ASSIGN_OR_RETURN(const int64_t sum, Sum(array));
  return sum == expected ? Fill(const_cast<Array<int64_t>&>(array), int64_t{0})
                         : absl::DataLossError("a sum is wrong");
}

absl::Status SimulateArrays(const Team& team) {
  const int64_t ranks = team.size();
  std::optional<Array<int64_t>> made;
  GARRAY_RETURN_IF_ERROR(Simulate(team, "create", [&] {
    GARRAY_ASSIGN_OR_RETURN(made, Array<int64_t>::Create(team, kBlock * ranks));
    return absl::OkStatus();
  }));
  Array<int64_t>& array = made.value();  // NOLINT(bugprone-unchecked-optional-access)

  // Rank 0 alone puts a block to each of so many owners.
  const std::vector<int64_t> ones(array.size(), 1);
  for (const auto& [name, owners] :
       {std::pair("put_1_owner", int64_t{1}), {"put_4_owners", 4}, {"put_all_owners", ranks - 1}}) {
    const Box<1> box(kBlock, kBlock * (1 + owners));
    GARRAY_RETURN_IF_ERROR(Simulate(team, name, [&] {
      if (team.rank() == 0) GARRAY_RETURN_IF_ERROR(array.PutAsync(box, {ones.data(), box.size()}));
      team.FlushAll();
      return absl::OkStatus();
    }));
    GARRAY_RETURN_IF_ERROR(ExpectSum(array, box.size()));
  }

  GARRAY_RETURN_IF_ERROR(Simulate(team, "fetch_add", [&] {
    array.FetchAdd((team.rank() + 1) % ranks * kBlock, 1);
    return absl::OkStatus();
  }));
  GARRAY_RETURN_IF_ERROR(ExpectSum(array, ranks));

  // Rank 0 alone makes a small call of each kind on rank 1.
  GARRAY_ASSIGN_OR_RETURN(auto locks, LockArray::Create(team, ranks));
  GARRAY_ASSIGN_OR_RETURN(auto map, HashMap<int64_t, int64_t>::Create(team));
  int64_t key = 0;
  while (map.Owner(key) != 1) ++key;
  const auto alone = [&](const char* name, absl::FunctionRef<absl::Status()> call) {
    return Simulate(team, name, [&] { return team.rank() == 0 ? call() : absl::OkStatus(); });
  };
  std::array<int64_t, 4> few = {kBlock, kBlock + 2, kBlock + 5, kBlock + 9};
  GARRAY_RETURN_IF_ERROR(alone("gather_1_owner", [&] { return array.Gather(few, few); }));
  GARRAY_RETURN_IF_ERROR(alone("lock_unlock", [&] { return locks.Guard(1).status(); }));
  GARRAY_RETURN_IF_ERROR(alone("map_insert", [&] { return map.Insert(key, 1).status(); }));
  GARRAY_RETURN_IF_ERROR(
      team.Agree(team.rank() > 0 || (few == std::array<int64_t, 4>{} && map.Find(key) == 1)
                     ? absl::OkStatus()
                     : absl::DataLossError("a small call is wrong")));

  std::mt19937_64 random(team.rank());
  std::vector<int64_t> indices(kUpdates);
  for (int64_t& index : indices) index = static_cast<int64_t>(random() % array.size());
  GARRAY_RETURN_IF_ERROR(
      Simulate(team, "scatter_add", [&] { return array.CollectiveScatterAccumulate(indices, 1); }));
  return ExpectSum(array, kUpdates * ranks);
}

// Each rank sends a number to every rank.
absl::Status SimulateAllToAll(const Team& team) {
  int64_t sum = 0;
  GARRAY_RETURN_IF_ERROR(Simulate(team, "all_to_all", [&] {
    return Exchange<int>(
        team,
        [&](Outbox<int>& outbox) {
          for (int rank = 0; rank < team.size(); ++rank) outbox.Send(rank, team.rank() + rank);
        },
        [&](int source, int number) { sum += number - source; });
  }));
  return team.Agree(sum == int64_t{team.rank()} * team.size()
                        ? absl::OkStatus()
                        : absl::DataLossError("a sum is wrong"));
}

// A graph with a power law of degrees (Chung and Lu's model), whose ids descend by expected degree.
absl::Status SimulatePlacements(const Team& team) {
  constexpr double kVertices = 1 << 16;
  constexpr int kEdges = 8 << 16;
  for (const VertexPlacement placement : {VertexPlacement::kById, VertexPlacement::kScattered}) {
    std::mt19937_64 random(team.rank());
    const auto draw = [&] {
      return static_cast<int64_t>(kVertices *
                                  std::pow(std::generate_canonical<double, 53>(random), 2.5));
    };
    GraphBuilder builder;
    for (int edge = team.rank(); edge < kEdges; edge += team.size()) {
      const int64_t source = draw();
      builder.AddEdge(source, draw());
    }
    GARRAY_ASSIGN_OR_RETURN(const Graph graph,
                            builder.Build(team, {.directed = false, .placement = placement}));
    const auto own = static_cast<double>(graph.LocalVertices().size());
    std::array most = {own, static_cast<double>(graph.arc_distribution().LocalSize(team.rank())),
                       graph.Local().size() - own};
    std::array<double, 3> sums = {};
    GARRAY_RETURN_IF_ERROR(team.AllReduce(most, sums, Op::kSum));
    GARRAY_RETURN_IF_ERROR(team.AllReduce(most, most, Op::kMax));
    if (team.rank() != 0) continue;
    const auto excess = [&](int i) { return most[i] * team.size() / sums[i]; };
    std::cout << absl::StrFormat("%-16s%6d%10.2f%7.2f%8.2f\n",
                                 placement == VertexPlacement::kById ? "by id" : "scattered",
                                 team.size(), excess(0), excess(1), excess(2))
              << std::flush;
  }
  return absl::OkStatus();
}

absl::Status SimulateAll(const Team& team) {
  if (team.size() < 5) return absl::InvalidArgumentError("this takes at least 5 ranks");
  GARRAY_RETURN_IF_ERROR(SimulateArrays(team));
  GARRAY_RETURN_IF_ERROR(SimulateAllToAll(team));
  GARRAY_ASSIGN_OR_RETURN(const Graph graph, KroneckerGraph(team, kScale));
  const int64_t source = graph.ids().Get(0);
  absl::StatusOr<SearchTree> tree;
  GARRAY_RETURN_IF_ERROR(
      Simulate(team, "bfs", [&] { return (tree = BreadthFirstSearch(graph, source)).status(); }));
  return VerifyBreadthFirstSearch(graph, source, *tree);
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  // SMPI's ranks share one process, so only plain messages may use nodes of several.
  const std::string_view part = argc > 1 ? argv[1] : "";
  if (part == "all-to-all") return garray::Run(argc, argv, garray::bench::SimulateAllToAll);
  return garray::Run(
      argc, argv,
      part == "placement" ? garray::bench::SimulatePlacements : garray::bench::SimulateAll,
      {.ranks_per_node = 1});
}
