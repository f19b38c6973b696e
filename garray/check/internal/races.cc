// Entries are taken in an order that agrees with the clocks, so none precedes an earlier one. The
// block is cut wherever a run begins or ends. Each piece remembers, for each rank and use, the
// entry that was done last: if that one precedes a new entry, so do all that it stands for.
#include "garray/check/internal/races.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "garray/check/internal/access_log.h"
#include "garray/layout/internal/layout.h"

namespace garray::internal {
namespace {

constexpr size_t kMostRaces = 16;

Race::Side SideOf(const Entry& entry) {
  return {entry.rank, entry.caller.line(), reinterpret_cast<intptr_t>(entry.caller.file()),
          entry.use.code(), entry.done > entry.start ? 1 : 0};
}

// The race of `a` and `b` on the offsets [first, end).
Race Between(const Entry& a, const Entry& b, const Layout& layout, int owner, int64_t first,
             int64_t end) {
  Race race = {.sides = {SideOf(a), SideOf(b)}};
  std::ranges::sort(race.sides);
  const Coords strides = layout.Strides(owner);
  int64_t last = end - 1;
  bool spans_rows = false;
  for (int d = 0; d < layout.dims(); ++d) {
    const Axis& axis = layout.axis(d);
    const int part = layout.Parts(owner)[d];
    const int64_t lo = spans_rows ? 0 : (first / strides[d]) - layout.ghosts()[d];
    const int64_t hi =
        spans_rows ? axis.Length(part) - 1 : (last / strides[d]) - layout.ghosts()[d];
    race.lo[d] = axis.Global(part, lo);
    race.hi[d] = axis.Global(part, hi) + 1;
    spans_rows |= lo != hi;
    first %= strides[d];
    last %= strides[d];
  }
  return race;
}

// One rank's atomics apply in its order, flushed or not.
bool IsRace(const Entry& earlier, const Entry& later) {
  return earlier.use.ConflictsWith(later.use) && !earlier.Precedes(later) &&
         (earlier.rank != later.rank || !earlier.use.atomic() || !later.use.atomic());
}

std::vector<const Entry*> InClockOrder(std::span<const Entry> entries) {
  std::vector<std::pair<int64_t, const Entry*>> sums;
  sums.reserve(entries.size());
  for (const Entry& entry : entries) {
    sums.emplace_back(std::reduce(entry.others.begin(), entry.others.end(), entry.start), &entry);
  }
  std::ranges::sort(sums);
  std::vector<const Entry*> order(sums.size());
  std::ranges::transform(sums, order.begin(), [](const auto& sum) { return sum.second; });
  return order;
}

std::vector<int64_t> Cuts(std::span<const Entry> entries) {
  std::vector<int64_t> cuts;
  for (const Entry& entry : entries) cuts.insert(cuts.end(), entry.runs.begin(), entry.runs.end());
  std::ranges::sort(cuts);
  cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
  return cuts;
}

}  // namespace

void AddRace(std::vector<Race>& races, const Race& race) {
  const auto same = std::ranges::find(races, race.sides, &Race::sides);
  if (same == races.end()) {
    if (races.size() < kMostRaces) races.push_back(race);
    return;
  }
  for (size_t d = 0; d < race.lo.size(); ++d) {
    same->lo[d] = std::min(same->lo[d], race.lo[d]);
    same->hi[d] = std::max(same->hi[d], race.hi[d]);
  }
}

std::vector<Race> FindRaces(const Layout& layout, int owner, std::span<const Entry> entries) {
  struct Link {
    const Entry* entry;
    size_t next;  // 0 ends a list.
  };
  const std::vector<int64_t> cuts = Cuts(entries);
  std::vector<size_t> heads(cuts.size());
  std::vector<Link> links(1);
  std::vector<Race> races;
  const auto visit = [&](const Entry& entry, size_t piece) {
    bool known = false;
    for (size_t at = heads[piece]; at != 0; at = links[at].next) {
      const Entry& earlier = *links[at].entry;
      if (IsRace(earlier, entry)) {
        AddRace(races, Between(earlier, entry, layout, owner, cuts[piece], cuts[piece + 1]));
      }
      if (earlier.rank != entry.rank || earlier.use.code() != entry.use.code()) continue;
      known = true;
      if (entry.done >= earlier.done) links[at].entry = &entry;
    }
    if (!known) links.push_back({&entry, std::exchange(heads[piece], links.size())});
  };
  for (const Entry* entry : InClockOrder(entries)) {
    for (size_t run = 0; run < entry->runs.size(); run += 2) {
      size_t piece = std::ranges::lower_bound(cuts, entry->runs[run]) - cuts.begin();
      for (; cuts[piece] < entry->runs[run + 1]; ++piece) visit(*entry, piece);
    }
  }
  return races;
}

}  // namespace garray::internal
