#include "garray/graph/kronecker.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/builder.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"

namespace garray {
namespace {

constexpr int kLargestScale = 40;
constexpr int kLargestEdgeFactor = 1 << 20;
// Each block of edges has its own stream of random numbers, whichever rank draws it.
constexpr int64_t kBlockEdges = 4096;

// The C++ standard fixes the output of both the engine and the seeding.
std::mt19937_64 Stream(uint64_t seed, uint64_t number) {
  std::seed_seq seeds = {seed, seed >> 32, number, number >> 32};
  return std::mt19937_64(seeds);
}

// Picks a quadrant of the adjacency matrix `scale` times, with odds of 57, 19, 19 and 5 in 100.
std::array<uint64_t, 2> DrawEdge(std::mt19937_64& random, int scale) {
  constexpr auto kOdds = [](uint64_t percent) { return (percent << 16) / 100; };
  std::array<uint64_t, 2> ends = {0, 0};
  uint64_t bits = 0;
  for (int level = 0; level < scale; ++level, bits >>= 16) {
    if (level % 4 == 0) bits = random();
    const uint64_t draw = bits & 0xffff;
    const uint64_t quadrant = static_cast<uint64_t>(draw >= kOdds(57)) +
                              static_cast<uint64_t>(draw >= kOdds(76)) +
                              static_cast<uint64_t>(draw >= kOdds(95));
    ends = {(2 * ends[0]) + (quadrant / 2), (2 * ends[1]) + (quadrant % 2)};
  }
  return ends;
}

// A permutation of the numbers of `scale` bits, so that an id says nothing of a vertex's degree.
int64_t Permute(uint64_t id, int scale, const std::array<uint64_t, 3>& keys) {
  for (const uint64_t key : keys) {
    id = ((id * (key | 1)) + (key >> 24)) & ((uint64_t{1} << scale) - 1);
    id ^= id >> ((scale + 1) / 2);
  }
  return static_cast<int64_t>(id);
}

absl::Status CheckRange(const char* name, int value, int most) {
  return graph_internal::CheckArgument(value >= 1 && value <= most, name, value, "from 1 to ",
                                       most);
}

}  // namespace

absl::StatusOr<Graph> KroneckerGraph(const Team& team, int scale, const KroneckerOptions& options) {
  absl::Status own = CheckRange("KroneckerGraph: the scale", scale, kLargestScale);
  own.Update(
      CheckRange("KroneckerGraph: the edge factor", options.edge_factor, kLargestEdgeFactor));
  GARRAY_RETURN_IF_ERROR(
      team.Agree("KroneckerGraph",
                 absl::StrCat("scale ", scale, ", edge factor ", options.edge_factor, ", seed ",
                              options.seed, options.weighted ? ", weighted" : ""),
                 own));
  const int64_t edges = int64_t{options.edge_factor} << scale;
  // At the scales that matter here, about half of the ids have an edge.
  const int64_t ids = int64_t{1} << scale;
  const absl::Status room = GraphBuilder::CheckMemory(team, ids / 2, edges, options.weighted);
  if (absl::IsResourceExhausted(room)) {
    return absl::ResourceExhaustedError(absl::StrCat("KroneckerGraph: scale ", scale,
                                                     " is too large: supposing that half of its ",
                                                     ids, " ids have an edge, ", room.message()));
  }
  GARRAY_RETURN_IF_ERROR(room);

  std::mt19937_64 random = Stream(options.seed, 0);
  const std::array<uint64_t, 3> keys = {random(), random(), random()};
  GraphBuilder builder;
  for (int64_t block = team.rank(); block * kBlockEdges < edges; block += team.size()) {
    random = Stream(options.seed, block + 1);
    for (int64_t left = std::min(kBlockEdges, edges - (block * kBlockEdges)); left > 0; --left) {
      const auto [source, target] = DrawEdge(random, scale);
      const auto weight = static_cast<double>(1 + (random() % 255));
      if (options.weighted) {
        builder.AddEdge(Permute(source, scale, keys), Permute(target, scale, keys), weight);
      } else {
        builder.AddEdge(Permute(source, scale, keys), Permute(target, scale, keys));
      }
    }
  }
  return builder.Build(
      team, {.directed = options.directed, .placement = options.placement, .name = options.name});
}

}  // namespace garray
