#include "garray/graph/internal/placement.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/edge_store.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {
namespace {

using Entries = std::span<const KeyIndexer::Entry>;

// What one rank tells a vertex's owner: that its edges name the id, and how often.
struct Mention {
  int64_t id;
  Degrees degrees;
};

size_t CountUpTo(Entries entries, int64_t id) {
  return std::ranges::upper_bound(entries, id, {}, &KeyIndexer::Entry::key) - entries.begin();
}

// Returns where each rank's range begins in `entries`, followed by entries.size(). All the cuts are
// found at once, by bisecting the ids.
absl::StatusOr<std::vector<size_t>> Cut(const Team& team, Entries entries,
                                        std::span<const Degrees> degrees) {
  LargeVector<int64_t> before(entries.size() + 1, 0);  // The edges' ends at the earlier ids.
  for (size_t i = 0; i < entries.size(); ++i) {
    const Degrees& degree = degrees[entries[i].index];
    before[i + 1] = before[i] + std::max<int64_t>(degree.out + degree.in, 1);
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(const int64_t total, team.AllReduce(before.back(), Op::kSum));
  GARRAY_ASSIGN_OR_RETURN(const int64_t largest,
                          team.AllReduce(entries.empty() ? 0 : entries.back().key, Op::kMax));
  const int ranks = team.size();
  std::vector<int64_t> low(ranks - 1, 0);  // The last id of each rank lies in [low, high].
  std::vector<int64_t> high(ranks - 1, largest);
  std::vector<int64_t> loads(ranks - 1);
  while (low != high) {
    for (int k = 0; k + 1 < ranks; ++k) {
      loads[k] = before[CountUpTo(entries, std::midpoint(low[k], high[k]))];
    }
    GARRAY_RETURN_IF_ERROR(team.AllReduce(loads, loads, Op::kSum));
    for (int k = 0; k + 1 < ranks; ++k) {
      const int64_t share = (total / ranks * (k + 1)) + (total % ranks * (k + 1) / ranks);
      const int64_t middle = std::midpoint(low[k], high[k]);
      if (loads[k] >= share) {
        high[k] = middle;
      } else {
        low[k] = middle + 1;
      }
    }
  }
  std::vector<size_t> cuts = {0};
  for (const int64_t last : low) cuts.push_back(CountUpTo(entries, last));
  cuts.push_back(entries.size());
  return cuts;
}

// The distinct ids of sorted lists.
LargeVector<int64_t> MergeIds(std::span<const LargeVector<Mention>> lists) {
  LargeVector<int64_t> ids;
  if (lists.size() == 1) {
    ids.reserve(lists[0].size());
    for (const Mention& mention : lists[0]) ids.push_back(mention.id);
    return ids;
  }
  const LargeVector<int64_t> left = MergeIds(lists.first(lists.size() / 2));
  const LargeVector<int64_t> right = MergeIds(lists.subspan(lists.size() / 2));
  ids.resize(left.size() + right.size());
  ids.erase(std::ranges::set_union(left, right, ids.begin()).out, ids.end());
  return ids;
}

}  // namespace

absl::StatusOr<Placement> PlaceVertices(const Team& team, EdgeStore& store) {
  const LargeVector<KeyIndexer::Entry> entries = store.ids().TakeSorted();
  LargeVector<Degrees> degrees(entries.size(), Degrees{0, 0});
  for (const EdgeStore::Chunk& chunk : store.chunks()) {
    for (const auto [source, target] : chunk.edges) {
      ++degrees[source].out;
      ++degrees[target].in;
    }
  }
  GARRAY_ASSIGN_OR_RETURN(std::vector<size_t> cuts, Cut(team, entries, degrees));

  std::vector<LargeVector<Mention>> received(team.size());
  GARRAY_RETURN_IF_ERROR(Exchange<Mention>(
      team,
      [&](Outbox<Mention>& outbox) {
        for (int step = 0; step < team.size(); ++step) {
          const int rank = (team.rank() + step) % team.size();
          for (size_t i = cuts[rank]; i < cuts[rank + 1]; ++i) {
            outbox.Send(rank, {entries[i].key, degrees[entries[i].index]});
          }
        }
        degrees = LargeVector<Degrees>();
      },
      [&](int source, const Mention& mention) { received[source].push_back(mention); }));

  Placement placement = {.ids = MergeIds(received)};
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(placement.firsts, team.AllGather(std::ssize(placement.ids)));
  if (std::ranges::max(placement.firsts) > kMostLocalVertices) {
    return TooManyVertices("one rank would own");
  }
  placement.firsts.push_back(0);
  std::exclusive_scan(placement.firsts.begin(), placement.firsts.end(), placement.firsts.begin(),
                      int64_t{0});

  // The owners answer each mention, in order, with the vertex's offset.
  placement.degrees.resize(placement.ids.size(), Degrees{0, 0});
  placement.addresses.resize(entries.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(Exchange<Offset>(
      team,
      [&](Outbox<Offset>& outbox) {
        for (int step = 0; step < team.size(); ++step) {
          const int rank = (team.rank() + step) % team.size();
          Offset offset = 0;
          for (const Mention& mention : std::exchange(received[rank], {})) {
            while (placement.ids[offset] < mention.id) ++offset;
            placement.degrees[offset].out += mention.degrees.out;
            placement.degrees[offset].in += mention.degrees.in;
            outbox.Send(rank, offset);
          }
        }
      },
      [&](int owner, Offset offset) {
        placement.addresses[entries[cuts[owner]++].index] = {owner, offset};
      }));
  return placement;
}

}  // namespace garray::graph_internal
