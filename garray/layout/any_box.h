// Indices and boxes whose number of dimensions is a run-time value.
#ifndef GARRAY_LAYOUT_ANY_BOX_H_
#define GARRAY_LAYOUT_ANY_BOX_H_

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/layout/box.h"

namespace garray {

// A position or a shape. Write it as 5 or {i, j}, or pass an Index<N> or a vector of int64_t.
struct AnyIndex : absl::InlinedVector<int64_t, kMaxDimensions> {
  // Empty. GCC would warn of moving one whose storage was never written.
  AnyIndex() : InlinedVector(1) { pop_back(); }
  // NOLINTBEGIN(google-explicit-constructor)
  template <std::integral... I>
  AnyIndex(I... coordinates) : InlinedVector{static_cast<int64_t>(coordinates)...} {}
  template <std::convertible_to<std::span<const int64_t>> Range>
  AnyIndex(const Range& coordinates) : InlinedVector(coordinates.begin(), coordinates.end()) {}
  // NOLINTEND(google-explicit-constructor)
};

// A Box whose number of dimensions is a run-time value. The call that takes a box checks it, and
// that `lo`, `hi` and `step` are equally long.
class AnyBox {
 public:
  AnyBox() = default;  // With no dimensions.
  // Without a `step`, each is 1.
  AnyBox(AnyIndex lo, AnyIndex hi, AnyIndex step = {})
      : lo_(std::move(lo)), hi_(std::move(hi)), step_(std::move(step)) {
    if (step_.empty()) step_.resize(lo_.size(), 1);
  }
  template <int N>
  AnyBox(const Box<N>& box)  // NOLINT(google-explicit-constructor)
      : AnyBox(box.lo(), box.hi(), box.step()) {}

  int dims() const { return static_cast<int>(std::min({lo_.size(), hi_.size(), step_.size()})); }
  const AnyIndex& lo() const { return lo_; }
  const AnyIndex& hi() const { return hi_; }
  const AnyIndex& step() const { return step_; }

  // The number of indices along dimension `d`, and in all. Both stop at the largest int64_t.
  int64_t extent(int d) const { return Ref(*this).extent(d); }
  int64_t size() const { return dims() == 0 ? 0 : Ref(*this).size(); }
  bool empty() const { return size() == 0; }

  std::string ToString() const { return internal::FormatBox(Ref(*this)); }

  friend bool operator==(const AnyBox&, const AnyBox&) = default;

 private:
  static internal::BoxRef Ref(const AnyBox& box) {
    return {box.dims(), box.lo_.data(), box.hi_.data(), box.step_.data()};
  }

  AnyIndex lo_;
  AnyIndex hi_;
  AnyIndex step_;
};

namespace internal {

[[gnu::cold]] absl::Status WrongDimensions(const char* what, std::span<const int64_t> index,
                                           int dims);

// Return InvalidArgument, naming both numbers, unless `what`, or the box, has `dims` dimensions.
inline absl::Status CheckDimensions(const char* what, std::span<const int64_t> index, int dims) {
  return std::ssize(index) == dims ? absl::OkStatus() : WrongDimensions(what, index, dims);
}
absl::StatusOr<BoxRef> CheckedRef(const AnyBox& box, int dims);

}  // namespace internal
}  // namespace garray

#endif  // GARRAY_LAYOUT_ANY_BOX_H_
