#include "garray/graph/internal/tiles.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"

namespace garray::graph_internal {
namespace {

constexpr size_t kTileBytes = 256 << 10;  // Of the values of its local vertices.
constexpr uint32_t kLongestPiece = Tiles::kLongestPiece;

// Which local vertices each tile has. Tiles are 2^shift wide, except where a cut ends one.
class TileColumns {
 public:
  TileColumns(int shift, Tiles::Cuts cuts, uint32_t local_count)
      : shift_(shift), starts_{0, cuts[0], cuts[1]} {
    const std::array ends = {cuts[0], cuts[1], local_count};
    for (size_t range = 0; range < ends.size(); ++range) {
      tiles_before_[range] = firsts_.size();
      for (size_t first = starts_[range]; first < ends[range]; first += size_t{1} << shift)
        firsts_.push_back(static_cast<uint32_t>(first));
    }
    firsts_.push_back(local_count);
  }

  size_t count() const { return firsts_.size() - 1; }
  uint32_t First(size_t tile) const { return firsts_[tile]; }
  size_t TileOf(LocalVertex vertex) const {
    const size_t range =
        (vertex.index() >= starts_[1] ? 1 : 0) + (vertex.index() >= starts_[2] ? 1 : 0);
    return tiles_before_[range] + ((vertex.index() - starts_[range]) >> shift_);
  }

 private:
  int shift_;
  std::array<uint32_t, 3> starts_;  // Of the ranges between the cuts.
  std::array<size_t, 3> tiles_before_;
  std::vector<uint32_t> firsts_;
};

// Calls `visit(row, ends, run)` for the pieces of some rows. Runs are numbered by tile, and then
// from long pieces to short. A tile's values are not yet in the cache when it begins, and long
// pieces have the most loads in flight.
template <class Visit>
void ForEachPiece(std::span<const Rows* const> all_rows, const TileColumns& tiles, Offset first_row,
                  uint32_t count, Visit visit) {
  for (const Rows* rows : all_rows) {
    for (Offset row = 0; row < count; ++row) {
      for (std::span<const LocalVertex> rest = rows->Row(first_row + row); !rest.empty();) {
        const size_t tile = tiles.TileOf(rest[0]);
        const LocalVertex beyond(tiles.First(tile + 1));
        size_t length = std::min<size_t>(rest.size(), kLongestPiece);
        if (rest[length - 1] >= beyond) {
          for (length = 1; rest[length] < beyond;) ++length;
        }
        visit(row, rest.first(length), (tile * kLongestPiece) + (kLongestPiece - length));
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

Tiles::Tiles(std::span<const Rows* const> rows, uint32_t local_count, size_t value_bytes, Cuts cuts,
             std::optional<Mover> move)
    : words_(MostBytes(rows) / sizeof(uint16_t)) {
  const int shift =
      std::clamp(static_cast<int>(std::bit_width(kTileBytes / value_bytes)) - 1, 12, 16);
  const TileColumns tiles(shift, cuts, local_count);
  const auto row_count = static_cast<uint32_t>(rows[0]->starts.size() - 1);
  std::vector<size_t> pieces(tiles.count() * kLongestPiece);
  // Where the next piece of each run goes.
  struct Cursor {
    uint16_t* word;
    size_t arc;
  };
  std::vector<Cursor> cursors(pieces.size());
  Cursor end = {words_.data(), 0};
  for (Offset first = 0; first < row_count; first += bands_.back().rows) {
    Band& band = bands_.emplace_back(Band{std::min(kBandRows, row_count - first)});
    ForEachPiece(
        rows, tiles, first, band.rows,
        [&](Offset /*row*/, std::span<const LocalVertex> /*ends*/, size_t run) { ++pieces[run]; });
    for (size_t run = 0; run < pieces.size(); ++run) {
      if (pieces[run] == 0) continue;
      const uint32_t length = kLongestPiece - (run % kLongestPiece);
      const size_t count = std::exchange(pieces[run], 0);
      band.runs.push_back({tiles.First(run / kLongestPiece), length, count});
      cursors[run] =
          std::exchange(end, {end.word + (count * (1 + length)), end.arc + (count * length)});
    }
    ForEachPiece(rows, tiles, first, band.rows,
                 [&](Offset row, std::span<const LocalVertex> ends, size_t run) {
                   const uint32_t first_column = tiles.First(run / kLongestPiece);
                   auto [at, arc] = cursors[run];
                   *at++ = static_cast<uint16_t>(row);
                   for (const LocalVertex far : ends)
                     *at++ = static_cast<uint16_t>(far.index() - first_column);
                   if (move) (*move)(ends, arc);
                   cursors[run] = {at, arc + ends.size()};
                 });
  }
}

}  // namespace garray::graph_internal
