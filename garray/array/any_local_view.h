#ifndef GARRAY_ARRAY_ANY_LOCAL_VIEW_H_
#define GARRAY_ARRAY_ANY_LOCAL_VIEW_H_

#include <cstddef>
#include <cstdint>

#include "garray/base/element_type.h"
#include "garray/layout/any_box.h"
#include "garray/layout/internal/layout.h"

namespace garray {

// This rank's block of an AnyArray, in place, as a LocalView describes it. It is valid as long as
// the array. Element (i, j) lies i * strides()[0] + j * strides()[1] elements from data().
class AnyLocalView {
 public:
  ElementType type() const { return type_; }
  // Element (0, ...). Ghost cells have negative local indices, and those from shape() on.
  void* data() const { return data_; }
  AnyIndex shape() const { return First(layout_->LocalShape(rank_)); }
  AnyIndex strides() const { return First(layout_->Strides(rank_)); }
  AnyIndex ghosts() const { return First(layout_->ghosts()); }
  int64_t size() const { return layout_->LocalSize(rank_); }

  // The global index of a local one, along dimension `d`. A ghost cell's is not wrapped.
  int64_t GlobalIndex(int d, int64_t local) const {
    return layout_->axis(d).Global(layout_->Parts(rank_)[d], local);
  }

 private:
  friend class AnyArray;

  AnyLocalView(ElementType type, std::byte* block, const internal::Layout& layout, int rank)
      : type_(type), data_(block), layout_(&layout), rank_(rank) {
    const internal::Coords strides = layout.Strides(rank);
    for (int d = 0; d < layout.dims(); ++d) data_ += layout.ghosts()[d] * strides[d] * type.size;
  }

  AnyIndex First(const internal::Coords& coords) const {
    return internal::CoordSpan(coords).first(layout_->dims());
  }

  ElementType type_;
  std::byte* data_;
  const internal::Layout* layout_;
  int rank_;
};

}  // namespace garray

#endif  // GARRAY_ARRAY_ANY_LOCAL_VIEW_H_
