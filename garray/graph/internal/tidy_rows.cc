#include "garray/graph/internal/tidy_rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>

#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {
namespace {

struct PlainEnd {
  LocalVertex far;
};
struct WeightedEnd {
  LocalVertex far;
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

template <class Entry>
void Tidy(std::span<const LocalVertex> renamed, Rows& rows, LargeVector<double>* weights) {
  constexpr bool kWeighted = std::is_same_v<Entry, WeightedEnd>;
  for (LocalVertex& entry : rows.ends) entry = renamed[entry];
  const auto bits = static_cast<int>(std::bit_width(renamed.size()));
  LargeVector<Entry> row;
  LargeVector<Entry> spare;
  int64_t kept = 0;
  for (size_t offset = 0; offset + 1 < rows.starts.size(); ++offset) {
    const int64_t start = rows.starts[offset];
    row.resize(rows.starts[offset + 1] - start);
    for (size_t i = 0; i < row.size(); ++i) {
      row[i].far = rows.ends[start + i];
      if constexpr (kWeighted) row[i].weight = (*weights)[start + i];
    }
    SortRow(row, spare, bits);
    rows.starts[offset] = kept;
    for (size_t i = 0; i < row.size(); ++i) {
      const bool repeat = i > 0 && row[i].far == row[i - 1].far;
      if (!repeat) rows.ends[kept++] = row[i].far;
      if constexpr (kWeighted) {
        double& weight = (*weights)[kept - 1];
        weight = repeat ? std::min(weight, row[i].weight) : row[i].weight;
      }
    }
  }
  rows.starts.back() = kept;
  Shorten(rows.ends, kept);
  if constexpr (kWeighted) Shorten(*weights, kept);
}

}  // namespace

void TidyRows(std::span<const LocalVertex> renamed, Rows& rows, LargeVector<double>* weights) {
  (weights != nullptr ? Tidy<WeightedEnd> : Tidy<PlainEnd>)(renamed, rows, weights);
}

}  // namespace garray::graph_internal
