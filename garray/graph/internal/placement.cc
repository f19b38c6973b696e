#include "garray/graph/internal/placement.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/garray.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/edge_store.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {
namespace {

using Entries = std::span<const KeyIndexer::Entry>;

// How many of one rank's edges begin and end at a vertex.
struct Counts {
  uint32_t out;
  uint32_t in;
};

// What one rank tells a vertex's owner: that its edges name the vertex, and how often.
struct Mention {
  int64_t key;
  Counts counts;
};

absl::Status CountEnds(EdgeStore& store, std::span<Counts> counts) {
  bool wrapped = false;
  for (const EdgeStore::Chunk& chunk : store.chunks()) {
    for (const auto [source, target] : chunk.edges) {
      wrapped |= ++counts[source].out == 0;
      wrapped |= ++counts[target].in == 0;
    }
  }
  if (!wrapped) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      "one rank added 2^32 edges at one vertex: share the edges among more ranks");
}

size_t CountUpTo(Entries entries, int64_t key) {
  return std::ranges::upper_bound(entries, key, {}, &KeyIndexer::Entry::key) - entries.begin();
}

// Returns where each rank's range begins in `entries`, followed by entries.size(). All the cuts are
// found at once, by bisecting the keys.
absl::StatusOr<std::vector<size_t>> Cut(const Team& team, Entries entries,
                                        std::span<const Counts> counts) {
  LargeVector<int64_t> before(entries.size() + 1, 0);  // The edges' ends at the earlier keys.
  for (size_t i = 0; i < entries.size(); ++i) {
    const Counts count = counts[entries[i].index()];
    before[i + 1] = before[i] + std::max<int64_t>(int64_t{count.out} + count.in, 1);
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(const int64_t total, team.AllReduce(before.back(), Op::kSum));
  GARRAY_ASSIGN_OR_RETURN(const int64_t largest,
                          team.AllReduce(entries.empty() ? 0 : entries.back().key(), Op::kMax));
  const int ranks = team.size();
  std::vector<int64_t> low(ranks - 1, 0);  // The last key of each rank lies in [low, high].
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

// The distinct keys of sorted lists.
LargeVector<int64_t> MergeKeys(std::span<const LargeVector<Mention>> lists) {
  LargeVector<int64_t> keys;
  if (lists.size() == 1) {
    keys.reserve(lists[0].size());
    for (const Mention& mention : lists[0]) keys.push_back(mention.key);
    return keys;
  }
  const LargeVector<int64_t> left = MergeKeys(lists.first(lists.size() / 2));
  const LargeVector<int64_t> right = MergeKeys(lists.subspan(lists.size() / 2));
  keys.resize(left.size() + right.size());
  keys.erase(std::ranges::set_union(left, right, keys.begin()).out, keys.end());
  return keys;
}

}  // namespace

absl::StatusOr<Placement> PlaceVertices(const Team& team, EdgeStore& store,
                                        absl::FunctionRef<int64_t(KeyIndexer::Entry)> key_of) {
  LargeVector<KeyIndexer::Entry> entries = store.ids().Take();
  for (KeyIndexer::Entry& entry : entries) entry = {key_of(entry), entry.index()};
  KeyIndexer::SortByKey(entries);
  LargeVector<Counts> counts(entries.size(), Counts{0, 0});
  GARRAY_RETURN_IF_ERROR(team.Agree(CountEnds(store, counts)));
  GARRAY_ASSIGN_OR_RETURN(std::vector<size_t> cuts, Cut(team, entries, counts));

  std::vector<LargeVector<Mention>> received(team.size());
  GARRAY_RETURN_IF_ERROR(Exchange<Mention>(
      team,
      [&](Outbox<Mention>& outbox) {
        for (int step = 0; step < team.size(); ++step) {
          const int rank = (team.rank() + step) % team.size();
          for (size_t i = cuts[rank]; i < cuts[rank + 1]; ++i) {
            outbox.Send(rank, {entries[i].key(), counts[entries[i].index()]});
          }
        }
        counts = LargeVector<Counts>();
      },
      [&](int source, const Mention& mention) { received[source].push_back(mention); }));
  // Only the order of the entries is still needed, which takes a third of the memory.
  LargeVector<uint32_t> indices(entries.size());
  std::ranges::transform(std::exchange(entries, {}), indices.begin(), &KeyIndexer::Entry::index);

  Placement placement = {.keys = MergeKeys(received)};
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(placement.firsts, team.AllGather(std::ssize(placement.keys)));
  if (std::ranges::max(placement.firsts) > kMostLocalVertices) {
    return TooManyVertices("one rank would own");
  }
  placement.firsts.push_back(0);
  std::exclusive_scan(placement.firsts.begin(), placement.firsts.end(), placement.firsts.begin(),
                      int64_t{0});

  // The owners answer each mention, in order, with the vertex's offset.
  placement.degrees.resize(placement.keys.size(), Degrees{0, 0});
  placement.addresses.resize(indices.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(Exchange<Offset>(
      team,
      [&](Outbox<Offset>& outbox) {
        for (int step = 0; step < team.size(); ++step) {
          const int rank = (team.rank() + step) % team.size();
          Offset offset = 0;
          for (const Mention& mention : std::exchange(received[rank], {})) {
            while (placement.keys[offset] < mention.key) ++offset;
            placement.degrees[offset].out += mention.counts.out;
            placement.degrees[offset].in += mention.counts.in;
            outbox.Send(rank, offset);
          }
        }
      },
      [&](int owner, Offset offset) {
        placement.addresses[indices[cuts[owner]++]] = {owner, offset};
      }));
  return placement;
}

}  // namespace garray::graph_internal
