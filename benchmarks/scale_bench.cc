// The group `scale`: the same work on any number of ranks of one node, which a row has in place of
// its setting. The lists have 2^23 random indices or keys in all, out of as many. The graph is
// Kronecker's of scale 19, where an operation is an edge.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <optional>
#include <random>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/garray.h"
#include "garray/graph/bfs.h"
#include "garray/graph/components.h"
#include "garray/graph/kronecker.h"
#include "garray/graph/page_rank.h"

namespace garray::bench {
namespace {

constexpr int64_t kItems = 1 << 23;
constexpr int kTrials = 5;

using Step = absl::FunctionRef<absl::Status()>;

absl::Status Nothing() { return absl::OkStatus(); }

// Prints the median time of `work`, for each of so many `operations`. `prepare` comes before each
// trial, and `check` after the last.
absl::Status Time(const Team& team, const char* name, int64_t operations, Step prepare, Step work,
                  Step check) {
  std::vector<double> times;
  for (int trial = 0; trial < kTrials; ++trial) {
    GARRAY_RETURN_IF_ERROR(prepare());
    GARRAY_RETURN_IF_ERROR(team.Sync());
    const auto start = std::chrono::steady_clock::now();
    GARRAY_RETURN_IF_ERROR(work());
    GARRAY_RETURN_IF_ERROR(team.Sync());
    times.push_back(
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  GARRAY_RETURN_IF_ERROR(team.Agree(check()));
  std::ranges::sort(times);
  if (team.rank() == 0) {
    std::cout << team.size() << ',' << name << ",garray,"
              << times[kTrials / 2] / static_cast<double>(operations) << '\n';
  }
  return absl::OkStatus();
}

absl::Status Expect(bool right) {
  return right ? absl::OkStatus() : absl::DataLossError("a result is wrong");
}

absl::Status MeasureArrays(const Team& team, const std::vector<int64_t>& indices) {
  GARRAY_ASSIGN_OR_RETURN(auto array, Array<int64_t>::Create(team, kItems));
  const auto clear = [&] { return Fill(array, 0); };
  const auto all_counted = [&] { return Expect(Sum(array).value() == kItems); };
  GARRAY_RETURN_IF_ERROR(Time(
      team, "scatter_add", kItems, clear, [&] { return array.ScatterAccumulate(indices, 1); },
      all_counted));
  GARRAY_RETURN_IF_ERROR(Time(
      team, "scatter_add_collective", kItems, clear,
      [&] { return array.CollectiveScatterAccumulate(indices, 1); }, all_counted));
  std::vector<int64_t> results(indices.size());
  GARRAY_RETURN_IF_ERROR(Time(
      team, "gather", kItems, [&] { return Generate(array, std::identity()); },
      [&] { return array.Gather(indices, results); }, [&] { return Expect(results == indices); }));
  const auto shuffle = [&] {
    return Generate(array, [](int64_t i) { return i * 2'654'435'761 % kItems; });
  };
  return Time(
      team, "sort", kItems, shuffle, [&] { return Sort(array); },
      [&] {
        const auto own = array.Local();
        return Expect(std::ranges::is_sorted(own.span()) && own[0] == own.GlobalIndex(0));
      });
}

absl::Status MeasureMaps(const Team& team, const std::vector<int64_t>& keys) {
  using Map = HashMap<int64_t, int64_t>;
  GARRAY_ASSIGN_OR_RETURN(Map map, Map::Create(team));
  const auto renew = [&](const HashMapOptions& options) {
    return [&, options]() -> absl::Status {
      GARRAY_RETURN_IF_ERROR(map.Free());
      GARRAY_ASSIGN_OR_RETURN(map, Map::Create(team, options));
      return absl::OkStatus();
    };
  };
  const auto all_counted = [&] {
    int64_t total = 0;
    for (const auto& [key, count] : map.Local()) total += count;
    return Expect(team.AllReduce(total, Op::kSum).value() == kItems);
  };
  const auto push_all = [&]() -> absl::Status {
    GARRAY_ASSIGN_OR_RETURN(auto updates, MapUpdateBuffer<int64_t, int64_t>::Create(map));
    for (const int64_t key : keys) updates.Push(key, 1);
    return updates.Flush();
  };
  GARRAY_RETURN_IF_ERROR(Time(
      team, "map_count_collective", kItems, renew({.capacity = kItems}),
      [&] { return map.CollectiveAccumulate(keys, 1); }, all_counted));
  GARRAY_RETURN_IF_ERROR(
      Time(team, "map_count_buffered", kItems, renew({.capacity = kItems}), push_all, all_counted));
  GARRAY_RETURN_IF_ERROR(
      Time(team, "map_count_growing", kItems, renew({.grows = true}), push_all, all_counted));
  std::vector<std::optional<int64_t>> found(keys.size());
  return Time(
      team, "map_find", kItems, Nothing, [&] { return map.Find(keys, found); },
      [&] { return Expect(std::ranges::count(found, std::optional<int64_t>()) == 0); });
}

absl::Status MeasureGraphs(const Team& team) {
  constexpr int kScale = 19;
  constexpr int64_t kEdges = int64_t{16} << kScale;
  GARRAY_ASSIGN_OR_RETURN(const Graph graph, KroneckerGraph(team, kScale));
  const int64_t source = graph.ids().Get(0);
  absl::StatusOr<SearchTree> tree;
  GARRAY_RETURN_IF_ERROR(Time(
      team, "bfs", kEdges, Nothing,
      [&] { return (tree = BreadthFirstSearch(graph, source)).status(); },
      [&] { return VerifyBreadthFirstSearch(graph, source, *tree); }));
  absl::StatusOr<Array<int64_t>> components;
  GARRAY_RETURN_IF_ERROR(Time(
      team, "components", kEdges, Nothing,
      [&] { return (components = ConnectedComponents(graph)).status(); },
      [&] { return VerifyConnectedComponents(graph, *components); }));
  absl::StatusOr<PageRanks> ranks;
  return Time(
      team, "pagerank", kEdges, Nothing, [&] { return (ranks = PageRank(graph)).status(); },
      [&] { return VerifyPageRank(graph, {}, *ranks); });
}

absl::Status MeasureScaleGroup(const Team& team) {
  std::mt19937_64 random(team.rank());
  std::vector<int64_t> indices((kItems + team.rank()) / team.size());
  for (int64_t& index : indices) index = static_cast<int64_t>(random() % kItems);
  GARRAY_RETURN_IF_ERROR(MeasureArrays(team, indices));
  GARRAY_RETURN_IF_ERROR(MeasureMaps(team, indices));
  return MeasureGraphs(team);
}

}  // namespace

}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::Run(argc, argv, garray::bench::MeasureScaleGroup);
}
