#ifndef GARRAY_GRAPH_INTERNAL_TILES_H_
#define GARRAY_GRAPH_INTERNAL_TILES_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

// A copy of rows, arranged to combine values over each row again and again. Plain rows make that
// slow twice over: most values miss the cache, and most rows end in a mispredicted branch.
//
// A *tile* is the arcs from a band of rows to a range of local vertices, small enough that
// the rows' results and those vertices' values fit a core's cache. There a row's arcs are cut into
// short *pieces*, and pieces of one length are stored together. An arc takes two bytes, and so does
// a piece.
class Tiles {
 public:
  static constexpr uint32_t kBandRows = 1 << 16;

  // The pieces of one length in one tile.
  struct Run {
    uint32_t first_column;
    uint32_t length;
    size_t pieces;
  };
  struct Band {
    uint32_t rows;
    std::vector<Run> runs;
  };

  // Two local vertices, ascending, at each of which a tile must begin.
  using Cuts = std::array<uint32_t, 2>;
  // Learns that the arcs with these `ends` are those from `position` on, in the tiles' order.
  using Mover = absl::FunctionRef<void(std::span<const LocalVertex> ends, size_t position)>;

  // An own vertex's row is its rows in all of `rows`. Each value has `value_bytes`.
  Tiles(std::span<const Rows* const> rows, uint32_t local_count, size_t value_bytes, Cuts cuts = {},
        std::optional<Mover> move = {});
  static int64_t MostBytes(std::span<const Rows* const> rows);

  // Calls `take(offset, result)` for each row in order, with the reduction of the `values` of its
  // vertices. A Cell has a member `value`, and `results` has room for a band.
  template <class Reduction, class Cell, class Take>
  void Reduce(const Cell* values, Cell* results, Take take) const {
    static constexpr auto kByLength = []<size_t... kLess>(std::index_sequence<kLess...>) {
      return std::array{ReducePieces<Reduction, Cell, kLess + 1>...};
    }(std::make_index_sequence<kLongestPiece>());
    const uint16_t* words = words_.data();
    for (Offset first = 0; const Band& band : bands_) {
      std::fill_n(results, band.rows, Cell{Reduction::Identity()});
      for (const Run& run : band.runs) {
        words = kByLength[run.length - 1](words, run.pieces, values + run.first_column, results);
      }
      for (const Cell& result : std::span(results, band.rows)) take(first++, result.value);
    }
  }

  static constexpr uint32_t kLongestPiece = 16;

  // For a loop of one's own over the pieces.
  const std::vector<Band>& bands() const { return bands_; }
  const uint16_t* words() const { return words_.data(); }

 private:
  // By halves, so that few operations wait for one another.
  template <class Reduction, size_t kLength, class Cell>
  [[gnu::always_inline]] static auto ReducePiece(const uint16_t* ends, const Cell* values) {
    if constexpr (kLength == 1) {
      return values[*ends].value;
    } else {
      constexpr size_t kHalf = kLength / 2;
      return Reduction::Combine(ReducePiece<Reduction, kHalf>(ends, values),
                                ReducePiece<Reduction, kLength - kHalf>(ends + kHalf, values));
    }
  }

  template <class Reduction, class Cell, size_t kLength>
  static const uint16_t* ReducePieces(const uint16_t* words, size_t pieces, const Cell* values,
                                      Cell* results) {
    for (; pieces > 0; --pieces, words += 1 + kLength) {
      __builtin_prefetch(words + 512);
      auto& result = results[words[0]].value;
      result = Reduction::Combine(result, ReducePiece<Reduction, kLength>(words + 1, values));
    }
    return words;
  }

  std::vector<Band> bands_;
  // Piece after piece: the row and then the far ends, each counted from the tile's first.
  LargeVector<uint16_t> words_;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_TILES_H_
