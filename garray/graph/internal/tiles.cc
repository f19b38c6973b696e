#include "garray/graph/internal/tiles.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {
namespace {

constexpr Slot kBandRows = 1 << 16;
constexpr Slot kTileSlots = 1 << 15;
constexpr uint32_t kLongestPiece = 16;

// Calls `visit(row, slots, run)` for the pieces of some rows. Runs are numbered by tile, and then
// from long to short: long pieces overlap the most misses while a tile's values enter the cache.
template <class Visit>
void ForEachPiece(const Rows& rows, Slot first_row, Slot count, Visit visit) {
  for (Slot row = 0; row < count; ++row) {
    for (std::span<const Slot> rest = rows.Row(first_row + row); !rest.empty();) {
      const Slot tile = rest[0] / kTileSlots;
      size_t length = std::min<size_t>(rest.size(), kLongestPiece);
      if (rest[length - 1] / kTileSlots != tile) {
        for (length = 1; rest[length] / kTileSlots == tile;) ++length;
      }
      visit(row, rest.first(length), (size_t{tile} * kLongestPiece) + (kLongestPiece - length));
      rest = rest.subspan(length);
    }
  }
}

// By halves, so that few additions wait for one another.
template <size_t kLength>
[[gnu::always_inline]] inline double SumOf(const uint16_t* slots, const double* values) {
  if constexpr (kLength == 1) {
    return values[*slots];
  } else {
    constexpr size_t kHalf = kLength / 2;
    return SumOf<kHalf>(slots, values) + SumOf<kLength - kHalf>(slots + kHalf, values);
  }
}

template <size_t kLength>
const uint16_t* AddPieces(const uint16_t* words, size_t pieces, const double* values,
                          double* sums) {
  for (; pieces > 0; --pieces, words += 1 + kLength) {
    __builtin_prefetch(words + 512);
    sums[words[0]] += SumOf<kLength>(words + 1, values);
  }
  return words;
}

constexpr auto kAddPieces = []<size_t... kLess>(std::index_sequence<kLess...>) {
  return std::array{AddPieces<kLess + 1>...};
}(std::make_index_sequence<kLongestPiece>());

}  // namespace

Tiles::Tiles(const Rows& rows, Slot slot_count) : words_(MostBytes(rows) / sizeof(uint16_t)) {
  const auto row_count = static_cast<Slot>(rows.starts.size() - 1);
  std::vector<size_t> pieces(size_t{(slot_count / kTileSlots) + 1} * kLongestPiece);
  std::vector<uint16_t*> cursors(pieces.size());
  uint16_t* end = words_.data();
  for (Slot first = 0; first < row_count; first += bands_.back().rows) {
    Band& band = bands_.emplace_back(Band{std::min(kBandRows, row_count - first)});
    ForEachPiece(rows, first, band.rows,
                 [&](Slot /*row*/, std::span<const Slot> /*slots*/, size_t run) { ++pieces[run]; });
    for (size_t run = 0; run < pieces.size(); ++run) {
      if (pieces[run] == 0) continue;
      const uint32_t length = kLongestPiece - (run % kLongestPiece);
      band.runs.push_back(
          {static_cast<Slot>(run / kLongestPiece) * kTileSlots, length, pieces[run]});
      cursors[run] = end;
      end += std::exchange(pieces[run], 0) * (1 + length);
    }
    ForEachPiece(rows, first, band.rows, [&](Slot row, std::span<const Slot> slots, size_t run) {
      uint16_t* at = cursors[run];
      *at++ = static_cast<uint16_t>(row);
      for (const Slot slot : slots) *at++ = slot % kTileSlots;
      cursors[run] = at;
    });
  }
}

void Tiles::Sum(std::span<const double> values, Visit visit) const {
  std::vector<double> sums;
  const uint16_t* words = words_.data();
  for (Slot first = 0; const Band& band : bands_) {
    sums.assign(band.rows, 0);
    for (const Run& run : band.runs) {
      words = kAddPieces[run.length - 1](words, run.pieces, &values[run.first_slot], sums.data());
    }
    visit(first, sums);
    first += band.rows;
  }
}

}  // namespace garray::graph_internal
