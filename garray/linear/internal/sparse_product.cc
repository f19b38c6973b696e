// What a sparse product moves. For y = A x, each rank sends its peers the rows of x that are ghosts
// there, and then multiplies its rows. For the transpose it multiplies first, and sends the sums of
// its ghosts to their owners.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/graph/internal/part.h"
#include "garray/layout/internal/layout.h"
#include "garray/linear/internal/factors.h"
#include "garray/linear/internal/sparse_core.h"
#include "garray/linear/internal/sparse_kernels.h"
#include "garray/linear/sparse_multiply.h"
#include "garray/rma/internal/access.h"
#include "garray/team/internal/collective.h"

namespace garray::internal {
namespace {

using graph_internal::Peer;
using graph_internal::Tiles;

static_assert(Tiles::kLongestPiece == kLongestSparsePiece);

// The rows of x or y that this rank works on.
class DenseShare {
 public:
  DenseShare(const Operand& operand, const Distribution<1>& wanted)
      : operand_(operand),
        first_(FirstIndexOf(wanted, operand.team().rank())),
        count_(FirstIndexOf(wanted, operand.team().rank() + 1) - first_),
        in_place_(LiesAs(operand, wanted)) {}

  // Whether every rank owns its share. Otherwise a strip of it goes through a buffer.
  bool in_place() const { return in_place_; }
  // Whether the elements of a strip that is one wide have no gaps.
  bool is_run() const { return !in_place_ || operand_.core->own_strides()[0] == 1; }
  int64_t count() const { return count_; }
  int64_t element_bytes() const { return operand_.element_bytes(); }
  int64_t BufferBytes(int64_t width) const {
    return in_place_ ? 0 : RoundUp(count_ * width * element_bytes(), kCacheLine);
  }

  // Where the strip from `column` on is, or goes.
  StripRows Locate(int64_t column, int64_t width, std::byte* buffer) const {
    if (!in_place_ || count_ == 0) return {buffer, width};
    const Layout& layout = operand_.core->layout();
    const int64_t stride = operand_.core->own_strides()[0];
    const int64_t offset =
        (layout.ghosts()[0] * stride) + layout.ghosts()[1] + operand_.lo[1] + column;
    return {operand_.core->OwnBlock() + (offset * element_bytes()), stride};
  }
  absl::Status Move(int64_t column, int64_t width, std::byte* buffer, Access::Kind kind) const {
    if (in_place_ || count_ == 0) return absl::OkStatus();
    return MoveStretch(operand_.Part({first_, column}, {count_, width}, {1, 1}), 0, count_ * width,
                       buffer, kind);
  }

 private:
  static bool LiesAs(const Operand& operand, const Distribution<1>& wanted) {
    const Layout& layout = operand.core->layout();
    const Axis& axis = layout.axis(0);
    if (axis.extent() != wanted.size() || !axis.contiguous()) return false;
    if (operand.dims == 2 && (layout.axis(1).parts() > 1 || operand.step[1] > 1)) return false;
    if (axis == DistributionAccess::LayoutOf(wanted).axis(0)) return true;
    for (int rank = 0; rank < operand.team().size(); ++rank) {
      if (axis.Global(std::min(rank, axis.parts()), 0) != FirstIndexOf(wanted, rank)) return false;
    }
    return true;
  }

  const Operand& operand_;
  int64_t first_;
  int64_t count_;
  bool in_place_;
};

// Copies the rows of `x` that `index(i)` names, for i below `count`, to one run.
template <class IndexOf>
void PackRows(StripRows x, int64_t element_bytes, int64_t width, int64_t count, IndexOf index,
              std::byte* to) {
  const int64_t stride = x.stride * element_bytes;
  WithSize(width * element_bytes, [&](auto bytes) {
    for (int64_t i = 0; i < count; ++i)
      std::memcpy(to + (i * bytes), x.data + ((index(i) - x.first) * stride), bytes);
  });
}

class SparseProduct {
 public:
  // The operands have been checked.
  SparseProduct(SparseCore& a, bool transposed, const Operand& x, const Operand& y,
                const SparseKernels& kernels)
      : a_(a),
        part_(*a.part),
        transposed_(transposed),
        x_(x, transposed ? a.rows : a.columns),
        y_(y, transposed ? a.columns : a.rows),
        kernels_(kernels),
        columns_(y.dims == 1 ? 1 : y.box().extent(1)),
        widest_(std::clamp<int64_t>(kStripBytes / std::max(x.element_bytes(), y.element_bytes()), 1,
                                    std::max<int64_t>(columns_, 1))),
        tiled_(columns_ == 1 && x_.is_run()) {}

  bool in_place() const { return x_.in_place() && y_.in_place(); }

  absl::Status Allocate() {
    if (tiled_) GARRAY_RETURN_IF_ERROR(a_.MakeTiles());
    const int64_t band_bytes =
        RoundUp(tiled_ && !transposed_
                    ? std::min<int64_t>(y_.count(), Tiles::kBandRows) * y_.element_bytes()
                    : 0,
                kCacheLine);
    const int64_t local_bytes = RoundUp(
        part_.local_count() * widest_ * (transposed_ ? y_ : x_).element_bytes(), kCacheLine);
    const int64_t bytes =
        band_bytes + local_bytes + x_.BufferBytes(widest_) + y_.BufferBytes(widest_) + kCacheLine;
    if (std::ssize(a_.workspace) < bytes) {
      a_.workspace = SparseCore::Bytes();
      GARRAY_RETURN_IF_ERROR(CatchOutOfMemory([&] { a_.workspace.resize(bytes); }));
    }
    band_ = a_.workspace.data();
    local_ = band_ + band_bytes;
    x_buffer_ = local_ + local_bytes;
    y_buffer_ = x_buffer_ + x_.BufferBytes(widest_);
    return absl::OkStatus();
  }

  // After a failure it still makes its rounds, with empty messages.
  absl::Status Run(const absl::Status& allocated) {
    own_ = allocated;
    for (int64_t column = 0; column < columns_; column += widest_) {
      width_ = std::min(widest_, columns_ - column);
      own_.Update(x_.Move(column, width_, x_buffer_, Access::Kind::kGet));
      own_.Update(y_.Move(column, width_, y_buffer_, Access::Kind::kGet));
      const StripRows x = x_.Locate(column, width_, x_buffer_);
      const StripRows y = y_.Locate(column, width_, y_buffer_);
      Try([&] { transposed_ ? MultiplyTransposed(x, y) : Multiply(x, y); });
      if (going()) own_.Update(y_.Move(column, width_, y_buffer_, Access::Kind::kPut));
    }
    return own_;
  }

 private:
  bool going() const { return own_.ok() && !odd_peer_; }

  void Try(absl::FunctionRef<void()> step) { own_.Update(CatchOutOfMemory(step)); }

  void Multiply(StripRows x, StripRows y) {
    const int64_t bytes = x_.element_bytes();
    const int64_t row_bytes = width_ * bytes;
    x.first = part_.first_own;
    Swap(
        row_bytes,
        [&](const Peer& peer, std::byte* message) {
          const auto column = [all = peer.boundary.data()](int64_t i) { return all[i].index(); };
          PackRows(x, bytes, width_, std::ssize(peer.boundary), column, message);
        },
        [&](const Peer& peer, const std::byte* message) {
          std::copy_n(message, peer.ghosts * row_bytes, local_ + (peer.first_ghost * row_bytes));
        });
    if (!going()) return;
    if (tiled_) return MultiplyTiles(x, y);
    for (const auto [first, count] : a_.bordering) {
      PackRows(
          x, bytes, width_, count, [start = first](int64_t i) { return start + i; },
          local_ + (first * row_bytes));
    }
    const SparseRows rows = a_.OwnRows();
    for (const SparseCore::Band& band : a_.bands)
      kernels_.Multiply(rows, band.first, band.end, band.inner ? x : StripRows{local_, width_}, y,
                        width_);
  }

  void MultiplyTransposed(StripRows x, StripRows y) {
    const int64_t row_bytes = width_ * y_.element_bytes();
    Try([&] {
      if (!going()) return;
      kernels_.Clear(local_, part_.local_count() * width_);
      tiled_ ? MultiplyTiles(x, y) : kernels_.Spread(a_.OwnRows(), x, local_, width_);
    });
    Swap(
        row_bytes,
        [&](const Peer& peer, std::byte* message) {
          std::copy_n(local_ + (peer.first_ghost * row_bytes), peer.ghosts * row_bytes, message);
        },
        [&](const Peer& peer, const std::byte* message) {
          kernels_.Merge(message, peer.boundary, local_, width_);
        });
    if (going()) kernels_.Finish(local_ + (part_.first_own * row_bytes), y, y_.count(), width_);
  }

  // For the transpose it only adds to the sums of the local columns.
  void MultiplyTiles(StripRows x, StripRows y) {
    const int64_t x_bytes = x_.element_bytes();
    const int64_t y_bytes = y_.element_bytes();
    const uint16_t* words = a_.tiles->words();
    const std::byte* values = a_.tiled_values.data();
    for (int64_t row = 0; const Tiles::Band& band : a_.tiles->bands()) {
      std::byte* const results = transposed_ ? nullptr : y.data + (row * y.stride * y_bytes);
      std::byte* const sums = y.stride == 1 && kernels_.FinishCopies() ? results : band_;
      if (!transposed_) kernels_.Clear(sums, band.rows);
      for (const auto [column, length, count] : band.runs) {
        const SparsePieces pieces = {words, values, static_cast<int64_t>(count), length};
        if (transposed_) {
          kernels_.AddPieces(pieces, true, x.data + (row * x_bytes), local_ + (column * y_bytes));
        } else {
          const bool own = part_.IsOwn(LocalVertex(column));
          kernels_.AddPieces(
              pieces, false,
              own ? x.data + ((column - x.first) * x_bytes) : local_ + (column * x_bytes), sums);
        }
        words += count * (1 + length);
        values += count * length * a_.type.size;
      }
      if (!transposed_ && sums != results) kernels_.Finish(sums, {results, y.stride}, band.rows, 1);
      row += band.rows;
    }
  }

  // One round among the peers.
  void Swap(int64_t row_bytes, absl::FunctionRef<void(const Peer&, std::byte*)> pack,
            absl::FunctionRef<void(const Peer&, const std::byte*)> unpack) {
    graph_internal::Courier& courier = *a_.courier;
    const auto bytes_of = [&](const Peer& peer, bool ghosts) {
      return (ghosts ? peer.ghosts : peer.boundary.size()) * row_bytes;
    };
    Try([&] {
      for (size_t i = 0; going() && i < part_.peers.size(); ++i)
        pack(part_.peers[i], courier.Reserve(i, bytes_of(part_.peers[i], transposed_)));
    });
    own_.Update(courier.RoundAmongPeers());
    for (size_t i = 0; going() && i < part_.peers.size(); ++i) {
      const Peer& peer = part_.peers[i];
      if (const auto message = courier.Received(i, bytes_of(peer, !transposed_))) {
        unpack(peer, *message);
      } else {
        odd_peer_ = true;
      }
    }
  }

  SparseCore& a_;
  const graph_internal::Part& part_;
  bool transposed_;
  DenseShare x_;
  DenseShare y_;
  const SparseKernels& kernels_;
  int64_t columns_;  // Of x and y.
  int64_t widest_;   // The most that a strip has.
  int64_t width_ = 0;
  bool tiled_;

  std::byte* band_ = nullptr;   // The sums of a band of tiles.
  std::byte* local_ = nullptr;  // A row for each local column.
  std::byte* x_buffer_ = nullptr;
  std::byte* y_buffer_ = nullptr;
  absl::Status own_;
  // A peer's message was not as expected. It has failed or makes another product, and the next
  // agreement says which.
  bool odd_peer_ = false;
};

absl::Status CheckSparseProduct(const SparseCore& a, bool transposed, const Operand& x,
                                const Operand& y) {
  GARRAY_RETURN_IF_ERROR(a.CheckOpen());
  for (const Operand* operand : {&x, &y}) {
    GARRAY_RETURN_IF_ERROR(CheckOperand(*operand));
    if (&StateOf(operand->team()) == &StateOf(a.team())) continue;
    return absl::InvalidArgumentError(absl::StrCat(operand->core->label().subject(), " and ",
                                                   a.label.subject(),
                                                   " belong to different teams"));
  }
  if (x.dims > 2 || x.dims != y.dims) {
    return absl::InvalidArgumentError(absl::StrCat("x has ", x.dims, " dimensions and y has ",
                                                   y.dims, ", but both need 1 or both 2"));
  }
  Extents extents = {a.rows.size(), a.columns.size(), a.label.subject(), transposed};
  if (transposed) std::swap(extents.rows, extents.columns);
  GARRAY_RETURN_IF_ERROR(CheckProduct(extents, Extents::Of(x), Extents::Of(y)));
  return CheckApart(x, y);
}

}  // namespace

absl::Status CheckSemiringOp(MatrixOp op) {
  if (op == MatrixOp::kNone || op == MatrixOp::kTranspose) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "over a semiring, the op is kNone or kTranspose: conjugate in its `multiply`");
}

absl::Status RunSparseProduct(Call call, const AnySparseMatrix& a, bool transposed,
                              const Operand& x, const Operand& y, const SparseKernels& kernels) {
  SparseCore& core = SparseAccess::CoreOf(a);
  call.name = "Multiply";
  call.paired = false;
  absl::StrAppend(&call.arguments, transposed ? ", the transpose of " : ", ",
                  core.label.identity());
  call.own.Update(CheckSparseProduct(core, transposed, x, y));
  if (!call.own.ok()) return Begin(call, {y, x});
  SparseProduct product(core, transposed, x, y, kernels);
  const absl::Status allocated = product.Allocate();
  if (product.in_place() && x.core->sync_free() && y.core->sync_free()) {
    NoteUnsynced(call, std::array{y, x});
    return EndUnsynced(y, product.Run(allocated));
  }
  call.own = allocated;
  GARRAY_RETURN_IF_ERROR(Begin(call, {y, x}));
  return End(y, product.Run(allocated));
}

}  // namespace garray::internal
