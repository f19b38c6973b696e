#include "garray/graph/internal/tidy_rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>

#include "garray/graph/graph_options.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {
namespace {

struct PlainEnd {
  uint32_t far;
};
struct WeightedEnd {
  uint32_t far;
  double weight;
};

// Sorts by far ends, which have so many `bits`. Long rows, which hold most arcs, get a radix sort.
template <class Entry>
void SortRow(LargeVector<Entry>& row, LargeVector<Entry>& spare, int bits) {
  if (row.size() < 48) {
    std::ranges::sort(row, {}, &Entry::far);
    return;
  }
  const int passes = (bits + 7) / 8;
  const int width = (bits + passes - 1) / passes;
  const uint32_t mask = (uint32_t{1} << width) - 1;
  spare.resize(row.size());
  for (int shift = 0; shift < bits; shift += width) {
    std::array<size_t, 256> table;
    const std::span starts(table.data(), mask + 1);
    std::ranges::fill(starts, 0);
    for (const Entry& entry : row) ++starts[(entry.far >> shift) & mask];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), size_t{0});
    for (const Entry& entry : row) spare[starts[(entry.far >> shift) & mask]++] = entry;
    row.swap(spare);
  }
}

template <class T>
void Shorten(LargeVector<T>& values, size_t size) {
  const bool wasteful = size < values.size() / 4 * 3;
  values.resize(size);
  if (wasteful) values.shrink_to_fit();
}

// The one weight of arcs between the same two vertices.
double Merge(std::span<WeightedEnd> arcs, RepeatedArcs repeats) {
  if (arcs.size() == 1) return arcs[0].weight;
  // In order, so that a sum is the same both ways and at any number of ranks.
  std::ranges::sort(arcs, {}, &WeightedEnd::weight);
  if (repeats != RepeatedArcs::kSum) {
    return (repeats == RepeatedArcs::kLeast ? arcs.front() : arcs.back()).weight;
  }
  double sum = 0;
  for (const WeightedEnd& arc : arcs) sum += arc.weight;
  return sum;
}

template <class Entry>
void Tidy(uint32_t local_count, Rows& rows, LargeVector<double>* weights, RepeatedArcs repeats) {
  constexpr bool kWeighted = std::is_same_v<Entry, WeightedEnd>;
  const auto bits = static_cast<int>(std::bit_width(local_count));
  LargeVector<Entry> row;
  LargeVector<Entry> spare;
  int64_t kept = 0;
  for (size_t offset = 0; offset + 1 < rows.starts.size(); ++offset) {
    const int64_t start = rows.starts[offset];
    row.resize(rows.starts[offset + 1] - start);
    for (size_t i = 0; i < row.size(); ++i) {
      row[i].far = rows.ends[start + i].index();
      if constexpr (kWeighted) row[i].weight = (*weights)[start + i];
    }
    SortRow(row, spare, bits);
    rows.starts[offset] = kept;
    for (size_t first = 0, end = 0; first < row.size(); first = end) {
      while (++end < row.size() && row[end].far == row[first].far) continue;
      if constexpr (kWeighted) (*weights)[kept] = Merge({&row[first], end - first}, repeats);
      rows.ends[kept++] = LocalVertex(row[first].far);
    }
  }
  rows.starts.back() = kept;
  Shorten(rows.ends, kept);
  if constexpr (kWeighted) Shorten(*weights, kept);
}

}  // namespace

void TidyRows(uint32_t local_count, Rows& rows, LargeVector<double>* weights,
              RepeatedArcs repeats) {
  (weights != nullptr ? Tidy<WeightedEnd> : Tidy<PlainEnd>)(local_count, rows, weights, repeats);
}

}  // namespace garray::graph_internal
