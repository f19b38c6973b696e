// The largest of the three matrices stays where it is, and each rank works on its own tiles of
// that. The third dimension, which that matrix lacks, goes by in *panels*: for each, the rank takes
// a tile of each of the other two. A tile on this node is used in place if it can be, and others
// are fetched one step ahead. If it is not c that stays, the products are accumulated into it. This
// is SUMMA (van de Geijn and Watts, 1997) with gets for its broadcasts.
#include "garray/linear/multiply.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/algorithms/internal/any/typed_call.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/linear/internal/dense/blas.h"
#include "garray/linear/internal/dense/tile.h"
#include "garray/linear/internal/factors.h"
#include "garray/linear/multiply_options.h"
#include "garray/rma/internal/access.h"
#include "garray/team/internal/segment.h"

namespace garray {
namespace internal {
namespace {

// Deep enough for a BLAS to reach its full speed.
constexpr int64_t kDeepestPanel = 768;

// c is m x n, and k is summed over.
enum ProductDimension : uint8_t { kM, kN, kK };
enum MatrixName : uint8_t { kA, kB, kC };

struct ProductMatrix {
  Operand operand;
  std::array<ProductDimension, 2> along;  // Its rows and its columns, as they are stored.
};

// A vector is stored as a column. As the first operand of a product, it stands for a row.
MatrixOp RowIfFirst(const Operand& first, MatrixOp op) {
  return first.dims == 1 ? MatrixOp::kTranspose : op;
}

// Whether a BLAS can take each rank's part of a matrix as it lies.
bool HasTilesInPlace(const Operand& matrix) {
  const Layout& layout = matrix.core->layout();
  return matrix.step[0] == 1 && matrix.step[1] == 1 &&
         layout.shape()[1] + (2 * layout.ghosts()[1]) <= std::numeric_limits<int>::max();
}

class DenseProduct {
 public:
  DenseProduct(const Operand& a, const Operand& b, const Operand& c, const MultiplyOptions& options,
               const Factors& factors)
      : op_a_(RowIfFirst(a, options.op_a)),
        op_b_(options.op_b),
        matrices_{{{a, op_a_ == MatrixOp::kNone ? std::array{kM, kK} : std::array{kK, kM}},
                   {b, op_b_ == MatrixOp::kNone ? std::array{kK, kN} : std::array{kN, kK}},
                   {c, a.dims == 2 ? std::array{kM, kN} : std::array{kN, kM}}}},
        factors_(factors),
        extents_{Extents::Of(a, op_a_).rows, Extents::Of(b, op_b_).columns,
                 Extents::Of(b, op_b_).rows} {
    // An accumulate costs about twice a get.
    if (c.dims == 1 || extents_[kK] / 2 >= std::min(extents_[kM], extents_[kN])) {
      stays_ = (c.dims == 1 ? a.dims == 2 : extents_[kM] >= extents_[kN]) ? kA : kB;
      streamed_ = stays_ == kA ? kN : kM;
    }
    accumulates_ = stays_ != kC || extents_[kK] == 0 || !HasTilesInPlace(c);
  }

  // Collective, in an algorithm that has begun.
  absl::Status Run() {
    const Operand& c = matrices_[kC].operand;
    if (c.box().size() == 0) return End(c);
    absl::Status own;
    if (extents_[kK] > 0) Attempt(own, [&] { own = Plan(); });
    GARRAY_RETURN_IF_ERROR(Confirm(c, own));
    if (accumulates_) GARRAY_RETURN_IF_ERROR(Confirm(c, ScaleResult()));

    // A rank that is in the BLAS may answer no request. So across nodes the ranks take their steps
    // together, and none begins one before all have their tiles and have asked for the next.
    const bool together = !c.core->window().one_node();
    int64_t rounds = steps_;
    if (together) {
      GARRAY_ASSIGN_OR_RETURN(rounds, c.team().AllReduce(steps_, Op::kMax));
    }
    Attempt(own, [&] { Fetch(0); });
    for (int64_t step = 0; step < rounds; ++step) {
      Flush();
      Attempt(own, [&] { Fetch(step + 1); });
      if (const absl::Status met = together ? c.team().Agree(absl::OkStatus()) : absl::OkStatus();
          !met.ok()) {
        Flush();
        return met;
      }
      Attempt(own, [&] { Compute(step); });
    }
    Flush();
    return End(c, own);
  }

 private:
  using StepLines = std::array<const Lines*, 3>;  // By ProductDimension.

  template <class Body>
  static void Attempt(absl::Status& own, Body body) {
    if (own.ok()) own.Update(CatchOutOfMemory(body));
  }

  int64_t element_bytes() const { return matrices_[kC].operand.element_bytes(); }

  absl::Status Plan() {
    // Each of a and b has two buffers, and c has one. The matrix that stays rarely needs them.
    const ProductMatrix& staying = matrices_[stays_];
    const int64_t room = staying.operand.team().options().buffer_bytes / element_bytes();
    const auto root = static_cast<int64_t>(std::sqrt(static_cast<double>(room) / 5));
    const int64_t depth = std::min({kDeepestPanel, root, extents_[streamed_]});
    const bool in_place = HasTilesInPlace(staying.operand);
    const int64_t side = in_place ? std::min<int64_t>(room / (4 * depth), 1 << 30) : root;

    std::array<int64_t, 3> longest = {};
    for (int d = 0; d < 2; ++d) lines_[staying.along[d]] = OwnLines(staying.operand, d, side);
    lines_[streamed_] = Panels(depth);
    steps_ = 1;
    for (const ProductDimension dimension : {kM, kN, kK}) {
      steps_ *= std::ssize(lines_[dimension]);
      for (const Lines& lines : lines_[dimension])
        longest[dimension] = std::max(longest[dimension], lines.count);
    }
    int64_t bytes = 0;
    for (const MatrixName name : {kA, kB, kC}) {
      const auto [rows, columns] = matrices_[name].along;
      const int64_t size = name == stays_ && in_place ? 0 : longest[rows] * longest[columns];
      for (int turn = 0; turn < (name == kC ? 1 : 2); ++turn) {
        buffer_starts_[name][turn] = bytes;
        bytes += RoundUp(size * element_bytes(), kCacheLine);
      }
    }
    return buffers_.MapPrivate(bytes);  // Only the pages that are used take memory.
  }

  // They end where a block of a moving matrix does, so that their tiles can be used in place. Each
  // rank begins with another, which spreads the requests, and is its own in a distribution by rows.
  std::vector<Lines> Panels(int64_t depth) const {
    std::vector<int64_t> cuts = {0, extents_[streamed_]};
    for (const auto& [operand, along] : matrices_) {
      for (int d = 0; d < operand.dims; ++d) {
        const Axis& axis = operand.core->layout().axis(d);
        for (int part = 1; along[d] == streamed_ && axis.contiguous() && part < axis.parts();
             ++part) {
          const int64_t first = std::clamp(axis.Global(part, 0), operand.lo[d], operand.hi[d]);
          cuts.push_back(DivideUp(first - operand.lo[d], operand.step[d]));
        }
      }
    }
    std::ranges::sort(cuts);
    std::vector<Lines> panels;
    for (int64_t first = 0; const int64_t cut : cuts) {
      // A very thin panel would cost more than the copy that it saves.
      if (cut == first || (cut - first < depth / 8 && cut != cuts.back())) continue;
      const int64_t length = DivideUp(cut - first, DivideUp(cut - first, depth));
      for (; first < cut; first = std::min(first + length, cut))
        panels.push_back(Lines::Between(first, std::min(first + length, cut)));
    }
    const Team& team = matrices_[kC].operand.team();
    std::ranges::rotate(panels, panels.begin() + (std::ssize(panels) * team.rank() / team.size()));
    return panels;
  }

  // The panels change fastest.
  StepLines LinesOf(int64_t step) const {
    StepLines lines;
    const auto [outer, inner] = matrices_[stays_].along;
    for (const ProductDimension dimension : {streamed_, inner, outer}) {
      lines[dimension] = &lines_[dimension][step % std::ssize(lines_[dimension])];
      step /= std::ssize(lines_[dimension]);
    }
    return lines;
  }

  void Fetch(int64_t step) {
    if (step >= steps_) return;
    const StepLines lines = LinesOf(step);
    for (const MatrixName name : {kA, kB}) {
      const auto& [operand, along] = matrices_[name];
      const Lines& rows = *lines[along[0]];
      const Lines& columns = *lines[along[1]];
      std::byte* const buffer = buffers_.data() + buffer_starts_[name][step % 2];
      const std::optional<LocalMatrix> found = FindTile(operand, rows, columns);
      tiles_[name][step % 2] = found.value_or(LocalMatrix{buffer, columns.count});
      if (!found) MoveTile(operand, rows, columns, Access::Kind::kGet, buffer);
    }
  }

  void Compute(int64_t step) {
    if (step >= steps_) return;
    const StepLines lines = LinesOf(step);
    const auto& [c, along] = matrices_[kC];
    const ElementType type = c.core->type();
    const bool first = step % std::ssize(lines_[streamed_]) == 0;
    const AnyValue beta = accumulates_ ? AnyValue(type, nullptr)
                          : first      ? factors_.beta
                                       : *AnyValue(1).ConvertTo(type);
    const LocalMatrix buffer = {buffers_.data() + buffer_starts_[kC][0], lines[kN]->count};
    const LocalMatrix result =
        accumulates_ ? buffer : FindTile(c, *lines[kM], *lines[kN]).value_or(buffer);
    CallBlas({type, op_a_, op_b_, lines[kM]->count, lines[kN]->count, lines[kK]->count,
              factors_.alpha.data(), beta.data()},
             tiles_[kA][step % 2], tiles_[kB][step % 2], result);
    if (accumulates_)
      MoveTile(c, *lines[along[0]], *lines[along[1]], Access::Kind::kAccumulate, buffer.data);
  }

  void Flush() const {
    for (const ProductMatrix& matrix : matrices_) matrix.operand.core->window().FlushAll();
  }

  // c *= beta, on this rank's elements.
  absl::Status ScaleResult() const {
    const Operand& c = matrices_[kC].operand;
    absl::Status status;
    WithNumberType(c.core->type().kind, [&]<class T>(T zero) {
      if constexpr (!Integer<T>) {
        const auto beta = LoadBytes<T>(factors_.beta.data());
        const auto scale = [=](const Row& row) {
          row.ForEach<T>([=](int64_t /*i*/, T& x) { x = beta == zero ? zero : beta * x; });
        };
        if (beta != T(1)) status = ForEachSheet({&c, 1}, ByRow(scale), Positions::kUnused);
      }
    });
    return status;
  }

  MatrixOp op_a_;
  MatrixOp op_b_;
  std::array<ProductMatrix, 3> matrices_;  // By MatrixName.
  const Factors& factors_;
  std::array<int64_t, 3> extents_;  // By ProductDimension.
  MatrixName stays_ = kC;
  ProductDimension streamed_ = kK;
  bool accumulates_ = false;

  std::array<std::vector<Lines>, 3> lines_;  // By ProductDimension. A step takes one of each.
  int64_t steps_ = 0;
  Segment buffers_;
  // By MatrixName, for even and odd steps.
  std::array<std::array<int64_t, 2>, 3> buffer_starts_ = {};
  std::array<std::array<LocalMatrix, 2>, 2> tiles_;
};

absl::Status CheckDenseProduct(const Operand& a, const Operand& b, const Operand& c,
                               const MultiplyOptions& options) {
  const ElementType type = c.core->type();
  for (const Operand* operand : {&a, &b, &c}) {
    GARRAY_RETURN_IF_ERROR(CheckOperand(*operand));
    GARRAY_RETURN_IF_ERROR(CheckHolds(*operand, type, c.core->label().subject()));
  }
  if (!type.is_number() || type.is_integer()) {
    return absl::InvalidArgumentError(
        absl::StrCat("a dense product takes real or complex elements, and not ", type.ToString()));
  }
  if (!IsProduct(a.dims, b.dims, c.dims)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the operands have ", a.dims, ", ", b.dims, " and ", c.dims,
                     " dimensions, but it takes two matrices into a matrix, or a matrix and a "
                     "vector into a vector"));
  }
  if ((a.dims == 1 && options.op_a != MatrixOp::kNone) ||
      (b.dims == 1 && options.op_b != MatrixOp::kNone))
    return absl::InvalidArgumentError("a vector takes no op");
  GARRAY_RETURN_IF_ERROR(
      CheckProduct(Extents::Of(a, RowIfFirst(a, options.op_a)), Extents::Of(b, options.op_b),
                   Extents::Of(c, a.dims == 1 ? MatrixOp::kTranspose : MatrixOp::kNone)));
  GARRAY_RETURN_IF_ERROR(CheckApart(a, c));
  return CheckApart(b, c);
}

}  // namespace

absl::Status MultiplyDense(const Operand& a, const Operand& b, const Operand& c,
                           const MultiplyOptions& options) {
  Call call = {.name = "Multiply", .own = CheckDenseProduct(a, b, c, options), .paired = false};
  const Factors factors = Factors::Of(options, c.core->type(), call.own);
  call.arguments = factors.text;
  GARRAY_RETURN_IF_ERROR(Begin(call, {c, a, b}));
  return DenseProduct(a, b, c, options, factors).Run();
}

}  // namespace internal

absl::Status Multiply(const AnySlice& a, const AnySlice& b, const AnySlice& c,
                      const MultiplyOptions& options) {
  internal::TypedCall call("Multiply", c);
  call.RequireSameType(a);
  call.RequireSameType(b);
  GARRAY_RETURN_IF_ERROR(call.Check());
  return internal::MultiplyDense(internal::Untyped(a), internal::Untyped(b), internal::Untyped(c),
                                 options);
}

}  // namespace garray
