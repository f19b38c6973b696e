#include "garray/graph/internal/tiles.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "garray/graph/internal/part.h"

namespace garray::graph_internal {
namespace {

constexpr uint32_t kBandRows = 1 << 16;
constexpr uint32_t kTileWidth = 1 << 15;
constexpr uint32_t kLongestPiece = 16;

// Calls `visit(row, ends, run)` for the pieces of some rows. Runs are numbered by tile, and then
// from long pieces to short. A tile's values are not yet in the cache when it begins, and long
// pieces have the most loads in flight.
template <class Visit>
void ForEachPiece(const Rows& rows, Offset first_row, uint32_t count, Visit visit) {
  for (Offset row = 0; row < count; ++row) {
    for (std::span<const LocalVertex> rest = rows.Row(first_row + row); !rest.empty();) {
      const uint32_t tile = rest[0] / kTileWidth;
      size_t length = std::min<size_t>(rest.size(), kLongestPiece);
      if (rest[length - 1] / kTileWidth != tile) {
        for (length = 1; rest[length] / kTileWidth == tile;) ++length;
      }
      visit(row, rest.first(length), (size_t{tile} * kLongestPiece) + (kLongestPiece - length));
      rest = rest.subspan(length);
    }
  }
}

// By halves, so that few additions wait for one another.
template <size_t kLength>
[[gnu::always_inline]] inline double SumOf(const uint16_t* ends, const double* values) {
  if constexpr (kLength == 1) {
    return values[*ends];
  } else {
    constexpr size_t kHalf = kLength / 2;
    return SumOf<kHalf>(ends, values) + SumOf<kLength - kHalf>(ends + kHalf, values);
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

Tiles::Tiles(const Rows& rows, uint32_t local_count) : words_(MostBytes(rows) / sizeof(uint16_t)) {
  const auto row_count = static_cast<uint32_t>(rows.starts.size() - 1);
  std::vector<size_t> pieces(size_t{(local_count / kTileWidth) + 1} * kLongestPiece);
  std::vector<uint16_t*> cursors(pieces.size());
  uint16_t* end = words_.data();
  for (Offset first = 0; first < row_count; first += bands_.back().rows) {
    Band& band = bands_.emplace_back(Band{std::min(kBandRows, row_count - first)});
    ForEachPiece(rows, first, band.rows,
                 [&](LocalVertex /*row*/, std::span<const LocalVertex> /*ends*/, size_t run) {
                   ++pieces[run];
                 });
    for (size_t run = 0; run < pieces.size(); ++run) {
      if (pieces[run] == 0) continue;
      const uint32_t length = kLongestPiece - (run % kLongestPiece);
      band.runs.push_back(
          {static_cast<LocalVertex>(run / kLongestPiece) * kTileWidth, length, pieces[run]});
      cursors[run] = end;
      end += std::exchange(pieces[run], 0) * (1 + length);
    }
    ForEachPiece(rows, first, band.rows,
                 [&](Offset row, std::span<const LocalVertex> ends, size_t run) {
                   uint16_t* at = cursors[run];
                   *at++ = static_cast<uint16_t>(row);
                   for (const LocalVertex far : ends) *at++ = far % kTileWidth;
                   cursors[run] = at;
                 });
  }
}

void Tiles::Sum(std::span<const double> values, Visit visit) const {
  std::vector<double> sums;
  const uint16_t* words = words_.data();
  for (Offset first = 0; const Band& band : bands_) {
    sums.assign(band.rows, 0);
    for (const Run& run : band.runs) {
      words = kAddPieces[run.length - 1](words, run.pieces, &values[run.first_column], sums.data());
    }
    visit(first, sums);
    first += band.rows;
  }
}

}  // namespace garray::graph_internal
