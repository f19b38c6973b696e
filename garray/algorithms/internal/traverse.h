// Walks over the elements of an operand that this rank owns. Few are collective, and say so.
// One that runs out of memory stops part of the way, with ResourceExhausted on this rank alone.
#ifndef GARRAY_ALGORITHMS_INTERNAL_TRAVERSE_H_
#define GARRAY_ALGORITHMS_INTERNAL_TRAVERSE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

// Whether a walk must know where each element lies in the whole array. One that need not can take
// the blocks of a cyclic dimension as one.
enum class Positions : uint8_t { kNeeded, kUnused };

// Elements along the last dimension of the first operand, and their partners in the others.
struct Row {
  static constexpr int kMostOperands = 3;

  // Whether the elements of the first so many operands have no gaps.
  bool dense(size_t operands) const {
    return std::all_of(stride.begin(), stride.begin() + operands, [](int64_t s) { return s == 1; });
  }

  // Calls `visit(i, element...)` for each i from `first` on, with one element of each of `Ts`.
  template <class... Ts, class Visit>
  [[gnu::always_inline]] void ForEach(Visit visit, int64_t first = 0) const {
    [&]<size_t... k>(std::index_sequence<k...> /*operands*/) {
      const int64_t n = count;
      const auto at = data;
      if (((stride[k] == 1) && ...)) {
        for (int64_t i = first; i < n; ++i) visit(i, reinterpret_cast<Ts*>(at[k])[i]...);
      } else {
        const auto strides = stride;
        for (int64_t i = first; i < n; ++i)
          visit(i, reinterpret_cast<Ts*>(at[k])[i * strides[k]]...);
      }
    }(std::index_sequence_for<Ts...>());
  }

  int64_t count;
  std::array<std::byte*, kMostOperands> data;
  std::array<int64_t, kMostOperands> stride;  // In elements.
  Coords index;                               // Global, of the first element of the first operand.
  int64_t index_step;                         // Along the last dimension.
};

// Rows that follow one another at even distances.
struct Sheet {
  template <class Visit>
  [[gnu::always_inline]] void ForEachRow(Visit&& visit) const {
    Row row = first;
    for (int64_t left = rows; left > 0; --left) {
      visit(std::as_const(row));
      if (left == 1) break;
      for (size_t k = 0; k < row.data.size(); ++k) row.data[k] += row_bytes[k];
      row.index[dimension] += index_step;
    }
  }

  Row first;
  int64_t rows = 1;
  std::array<int64_t, Row::kMostOperands> row_bytes = {};
  int dimension = 0;  // Along which the rows follow.
  int64_t index_step = 0;
};
using SheetVisitor = absl::FunctionRef<void(const Sheet&)>;

// Visits the first operand's own elements in place, in no set order. The others are read in place
// if they are aligned with it, and else fetched, in bounded buffers. Row::index holds only if
// `positions` is kNeeded.
absl::Status ForEachSheet(Operands operands, SheetVisitor visit, Positions positions,
                          const Axes& axes = kSameAxes);

// A visitor of sheets that passes their rows to `visit`.
template <class Visit>
auto ByRow(Visit visit) {
  return [visit](const Sheet& sheet) { sheet.ForEachRow(visit); };
}

// Collective. The whole of an algorithm that writes its first operand in one such walk.
absl::Status RunPass(const Call& call, std::initializer_list<Operand> operands, SheetVisitor visit,
                     Positions positions = Positions::kUnused);

// Positions along one dimension of an operand, which lie at even strides in one block.
struct Side {
  int64_t local;  // The index of the first in the block.
  int64_t local_stride;
  int64_t position;
  int64_t position_stride;
  int64_t count;
};
// All that lie in `part` of dimension `d`. Side::position holds only if `positions` is kNeeded.
std::vector<Side> SidesOf(const Operand& operand, int d, int part, Positions positions);

// Gets into this rank's elements of `own` from the same positions of `other`, or puts them there.
// With a `buffer`, that stands for those elements, in an order that depends on `own` alone.
absl::Status MoveOwn(const Operand& own, const Operand& other, Access::Kind kind,
                     std::byte* buffer = nullptr);

// Gets or puts `count` elements of `operand`, from number `first` on in row-major order.
absl::Status MoveStretch(const Operand& operand, int64_t first, int64_t count, void* buffer,
                         Access::Kind kind);

// A run of the operand's row-major order for each rank, as long as its own share. In one dimension,
// unless it is cyclic, that is its own share.
struct Stretch {
  int64_t first;
  int64_t count;
  std::byte* in_place;  // The elements, if they lie so in this rank's block; else null.
};
// Collective.
absl::StatusOr<Stretch> OwnStretch(const Operand& operand);

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_TRAVERSE_H_
