#ifndef GARRAY_ARRAY_LOCAL_VIEW_H_
#define GARRAY_ARRAY_LOCAL_VIEW_H_

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

#include "garray/base/internal/log.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"

namespace garray {

template <class T, int N = 1>
class Array;

namespace internal {

// Ends the job, since `index` is outside a local block of `size` elements.
[[noreturn, gnu::cold]] void RefuseLocalIndex(int64_t index, int64_t size);

}  // namespace internal

// This rank's block of an array, in place, for plain loads and stores. It is valid as long as the
// array. Local indices start at zero. With ghost cells, they run from -ghosts(d) to extent(d) +
// ghosts(d) - 1. Like a span's they are not checked, except in checked mode for one dimension,
// where a global index is easily taken for a local one.
//
//   auto block = grid.Local();
//   for (int64_t i = 0; i < block.extent(0); ++i)
//     for (int64_t j = 0; j < block.extent(1); ++j)
//       block(i, j) = f(block.GlobalIndex(0, i), block.GlobalIndex(1, j));
template <class T, int N>
class LocalView {
 public:
  template <std::integral... I>
    requires(sizeof...(I) == N)
  T& operator()(I... index) const {
    return At(std::array<int64_t, N>{static_cast<int64_t>(index)...});
  }
  T& operator[](const Index<N>& index) const { return At(internal::Coordinates(index)); }

  int64_t extent(int d) const { return extents_[d]; }
  int64_t ghosts(int d) const { return layout_->ghosts()[d]; }
  int64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  // The box of all local indices.
  Box<N> bounds() const { return {Index<N>{}, internal::ToIndex<N>(extents_)}; }

  // The global index of a local one, along dimension `d` or whole. A ghost cell's is not wrapped.
  int64_t GlobalIndex(int d, int64_t local) const {
    return layout_->axis(d).Global(parts_[d], local);
  }
  Index<N> GlobalIndex(Index<N> local) const {
    const auto coordinates = internal::Coordinates(local);
    for (int d = 0; d < N; ++d) coordinates[d] = GlobalIndex(d, coordinates[d]);
    return local;
  }

  // Element (0, ...), and the distance in elements between neighbours along `d`.
  T* data() const { return data_; }
  int64_t stride(int d) const { return strides_[d]; }

  // All elements, in row-major order. If ghost cells lie between the rows, that ends the job.
  std::span<T> span() const {
    for (int d = 1; d < N; ++d) {
      if (ghosts(d) > 0) internal::Fatal("a local view with ghost cells is not one span: index it");
    }
    return {data_, static_cast<size_t>(size_)};
  }
  T* begin() const { return span().data(); }
  T* end() const { return begin() + size_; }

 private:
  friend class Array<std::remove_const_t<T>, N>;

  LocalView(T* block, const internal::Layout& layout, int rank, bool checked)
      : data_(block), layout_(&layout), checked_(checked) {
    const auto parts = layout.Parts(rank);
    const internal::Coords shape = layout.LocalShape(rank);
    const internal::Coords strides = layout.Strides(rank);
    for (int d = 0; d < N; ++d) {
      parts_[d] = parts[d];
      extents_[d] = shape[d];
      strides_[d] = strides[d];
      size_ *= extents_[d];
      data_ += layout.ghosts()[d] * strides[d];
    }
  }

  T& At(std::span<const int64_t, N> index) const {
    int64_t offset = index[N - 1];
    if (N == 1 && checked_ && (offset < -ghosts(0) || offset >= size_ + ghosts(0))) [[unlikely]] {
      internal::RefuseLocalIndex(offset, size_);
    }
    for (int d = 0; d < N - 1; ++d) offset += index[d] * strides_[d];
    return data_[offset];
  }

  T* data_;
  std::array<int64_t, N> strides_;
  std::array<int64_t, N> extents_;
  int64_t size_ = 1;
  const internal::Layout* layout_;
  std::array<int, N> parts_;
  bool checked_;
};

}  // namespace garray

#endif  // GARRAY_ARRAY_LOCAL_VIEW_H_
