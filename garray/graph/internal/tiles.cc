#include "garray/graph/internal/tiles.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"

namespace garray::graph_internal {
namespace {

constexpr size_t kTileBytes = 256 << 10;  // Of the values of its local vertices.
constexpr uint32_t kLongestPiece = Tiles::kLongestPiece;

// Calls `visit(row, ends, run)` for the pieces of some rows, in tiles 2^`shift` wide. Runs are
// numbered by tile, and then from long pieces to short. A tile's values are not yet in the cache
// when it begins, and long pieces have the most loads in flight.
template <class Visit>
void ForEachPiece(std::span<const Rows* const> all_rows, int shift, Offset first_row,
                  uint32_t count, Visit visit) {
  for (const Rows* rows : all_rows) {
    for (Offset row = 0; row < count; ++row) {
      for (std::span<const LocalVertex> rest = rows->Row(first_row + row); !rest.empty();) {
        const uint32_t tile = rest[0].index() >> shift;
        size_t length = std::min<size_t>(rest.size(), kLongestPiece);
        if (rest[length - 1].index() >> shift != tile) {
          for (length = 1; rest[length].index() >> shift == tile;) ++length;
        }
        visit(row, rest.first(length), (size_t{tile} * kLongestPiece) + (kLongestPiece - length));
        rest = rest.subspan(length);
      }
    }
  }
}

}  // namespace

int64_t Tiles::MostBytes(std::span<const Rows* const> rows) {
  int64_t arcs = 0;
  for (const Rows* some : rows) arcs += std::ssize(some->ends);
  return 4 * arcs;
}

Tiles::Tiles(std::span<const Rows* const> rows, uint32_t local_count, size_t value_bytes)
    : words_(MostBytes(rows) / sizeof(uint16_t)) {
  const int shift =
      std::clamp(static_cast<int>(std::bit_width(kTileBytes / value_bytes)) - 1, 12, 16);
  const uint32_t mask = (uint32_t{1} << shift) - 1;
  const auto row_count = static_cast<uint32_t>(rows[0]->starts.size() - 1);
  std::vector<size_t> pieces(size_t{(local_count >> shift) + 1} * kLongestPiece);
  std::vector<uint16_t*> cursors(pieces.size());
  uint16_t* end = words_.data();
  for (Offset first = 0; first < row_count; first += bands_.back().rows) {
    Band& band = bands_.emplace_back(Band{std::min(kBandRows, row_count - first)});
    ForEachPiece(
        rows, shift, first, band.rows,
        [&](Offset /*row*/, std::span<const LocalVertex> /*ends*/, size_t run) { ++pieces[run]; });
    for (size_t run = 0; run < pieces.size(); ++run) {
      if (pieces[run] == 0) continue;
      const uint32_t length = kLongestPiece - (run % kLongestPiece);
      band.runs.push_back(
          {static_cast<uint32_t>(run / kLongestPiece) << shift, length, pieces[run]});
      cursors[run] = end;
      end += std::exchange(pieces[run], 0) * (1 + length);
    }
    ForEachPiece(rows, shift, first, band.rows,
                 [&](Offset row, std::span<const LocalVertex> ends, size_t run) {
                   uint16_t* at = cursors[run];
                   *at++ = static_cast<uint16_t>(row);
                   for (const LocalVertex far : ends)
                     *at++ = static_cast<uint16_t>(far.index() & mask);
                   cursors[run] = at;
                 });
  }
}

}  // namespace garray::graph_internal
