#include "garray/graph/internal/placement.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/internal/edge_store.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/numbering.h"
#include "garray/graph/internal/out_of_memory.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {
namespace {

using Entries = std::span<const Numbering::Entry>;

struct Mention {
  int64_t id;
  Tally tally;
};

size_t CountUpTo(Entries entries, int64_t id) {
  return std::ranges::upper_bound(entries, id, {}, &Numbering::Entry::key) - entries.begin();
}

// Returns where each rank's range begins in `entries`, and then their number. All the cuts are
// found at once, by bisecting the ids.
absl::StatusOr<std::vector<size_t>> Cut(const Team& team, Entries entries,
                                        std::span<const Tally> tallies) {
  LargeVector<int64_t> before(entries.size() + 1, 0);
  for (size_t i = 0; i < entries.size(); ++i) {
    const Tally& tally = tallies[entries[i].number];
    before[i + 1] = before[i] + std::max<int64_t>(tally.out + tally.in, 1);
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
  const LargeVector<Numbering::Entry> entries = store.ids().TakeSorted();
  LargeVector<Tally> tallies(entries.size(), Tally{0, 0});
  for (const EdgeStore::Chunk& chunk : store.chunks()) {
    for (const auto [source, target] : chunk.edges) {
      ++tallies[source].out;
      ++tallies[target].in;
    }
  }
  GARRAY_ASSIGN_OR_RETURN(std::vector<size_t> cuts, Cut(team, entries, tallies));

  std::vector<LargeVector<Mention>> heard(team.size());
  GARRAY_RETURN_IF_ERROR(Exchange<Mention>(
      team,
      [&](Outbox<Mention>& outbox) {
        for (int step = 0; step < team.size(); ++step) {
          const int rank = (team.rank() + step) % team.size();
          for (size_t i = cuts[rank]; i < cuts[rank + 1]; ++i) {
            outbox.Send(rank, {entries[i].key, tallies[entries[i].number]});
          }
        }
        tallies = LargeVector<Tally>();
      },
      [&](int source, const Mention& mention) { heard[source].push_back(mention); }));

  Placement placement = {.ids = MergeIds(heard)};
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(placement.firsts, team.AllGather(std::ssize(placement.ids)));
  if (std::ranges::max(placement.firsts) > kMostSlots) {
    return absl::ResourceExhaustedError(
        absl::StrCat("one rank would own over ", kMostSlots, " vertices: use more ranks"));
  }
  placement.firsts.push_back(0);
  std::exclusive_scan(placement.firsts.begin(), placement.firsts.end(), placement.firsts.begin(),
                      int64_t{0});

  // The owners answer each mention, in order, with the vertex's offset.
  placement.tallies.resize(placement.ids.size(), Tally{0, 0});
  placement.addresses.resize(entries.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(Exchange<Slot>(
      team,
      [&](Outbox<Slot>& outbox) {
        for (int step = 0; step < team.size(); ++step) {
          const int rank = (team.rank() + step) % team.size();
          Slot offset = 0;
          for (const Mention& mention : std::exchange(heard[rank], {})) {
            while (placement.ids[offset] < mention.id) ++offset;
            placement.tallies[offset].out += mention.tally.out;
            placement.tallies[offset].in += mention.tally.in;
            outbox.Send(rank, offset);
          }
        }
      },
      [&](int owner, Slot offset) {
        placement.addresses[entries[cuts[owner]++].number] = {owner, offset};
      }));
  return placement;
}

}  // namespace garray::graph_internal
