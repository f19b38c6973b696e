// Walks over the elements of an operand that this rank owns. Only OwnStretch is collective.
// One that runs out of memory stops part of the way, with ResourceExhausted on this rank alone.
#ifndef GARRAY_ALGORITHMS_INTERNAL_TRAVERSE_H_
#define GARRAY_ALGORITHMS_INTERNAL_TRAVERSE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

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

  // Calls `visit(i, element...)`, with one element of each of `Ts`.
  template <class... Ts, class Visit>
  [[gnu::always_inline]] void ForEach(Visit visit) const {
    [&]<size_t... k>(std::index_sequence<k...> /*operands*/) {
      const int64_t n = count;
      const auto at = data;
      if (((stride[k] == 1) && ...)) {
        for (int64_t i = 0; i < n; ++i) visit(i, reinterpret_cast<Ts*>(at[k])[i]...);
      } else {
        const auto strides = stride;
        for (int64_t i = 0; i < n; ++i) visit(i, reinterpret_cast<Ts*>(at[k])[i * strides[k]]...);
      }
    }(std::index_sequence_for<Ts...>());
  }

  int64_t count;
  std::array<std::byte*, kMostOperands> data;
  std::array<int64_t, kMostOperands> stride;  // In elements.
  Coords index;                               // Global, of the first element of the first operand.
  int64_t index_step;                         // Along the last dimension.
};

// Visits the first operand's own elements in place, row by row in no set order. The others are read
// in place if they are aligned with it, and else fetched, in bounded buffers. Row::index holds only
// if `positions` is kNeeded.
absl::Status ForEachRow(std::initializer_list<Operand> operands,
                        absl::FunctionRef<void(const Row&)> visit, Positions positions,
                        const Axes& axes = kSameAxes);

// Gets into this rank's elements of `own` from the same positions of `other`, or puts them there.
absl::Status MoveOwn(const Operand& own, const Operand& other, Access::Kind kind);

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
