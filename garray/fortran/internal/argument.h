#ifndef GARRAY_FORTRAN_INTERNAL_ARGUMENT_H_
#define GARRAY_FORTRAN_INTERNAL_ARGUMENT_H_

#include <ISO_Fortran_binding.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/layout/any_box.h"

namespace garray::internal::fortran {

using Descriptor = CFI_cdesc_t;

// An argument that Fortran passes by descriptor: a scalar, an array or a section, of any type. Its
// elements are in Fortran's order. Errors are InvalidArgument, and name it.
class Argument {
 public:
  // `descriptor` is null for an optional argument that is left out.
  Argument(const char* name, const Descriptor* descriptor) : name_(name), descriptor_(descriptor) {}

  bool present() const { return descriptor_ != nullptr; }
  ElementType type() const;
  void* data() const { return descriptor_->base_addr; }
  // Its extents, last first. That of an assumed-size array is negative.
  AnyIndex shape() const;
  // Negative for an assumed-size array.
  int64_t size() const;
  bool contiguous() const;
  // As `shape`, in elements. Empty unless all are whole and positive.
  AnyIndex strides() const;

  absl::Status CheckType(ElementType wanted) const;
  absl::Status CheckSize(int64_t wanted) const;
  absl::Status CheckSizeKnown() const { return CheckSize(std::max<int64_t>(size(), 0)); }
  absl::Status Mistake(const std::string& cause) const;

  // Copy all elements to or from memory with no gaps.
  void CopyTo(std::byte* dense) const;
  void CopyFrom(const std::byte* dense) const;

  // Without a `count`, any number will do. They return nothing if it is left out.
  absl::StatusOr<std::vector<int64_t>> Integers(std::optional<int64_t> count = {}) const;
  absl::StatusOr<std::vector<int64_t>> Logicals(int64_t count) const;
  // An index or a shape, as C has it: last first, with `shift` added.
  absl::StatusOr<AnyIndex> Reversed(int64_t count, int64_t shift = 0) const;
  absl::StatusOr<bool> Flag(bool if_left_out = false) const;
  absl::StatusOr<AnyValue> Value(ElementType wanted) const;
  // Without the blanks at its end.
  std::string Text() const;

  // These do nothing if it is left out. A Check tells beforehand whether the Set could work.
  absl::Status CheckResult(ElementType given, int64_t count = 1) const;
  absl::Status SetValue(const AnyValue& value) const;
  absl::Status SetReversed(const AnyIndex& index, int64_t shift = 0) const;

 private:
  template <class Visit>
  void ForEachElement(Visit visit) const;

  const char* name_;
  const Descriptor* descriptor_;
};

// An argument's elements with no gaps: its own memory, or else a copy.
class DenseElements {
 public:
  explicit DenseElements(const Argument& argument);

  void* data() { return copy_.empty() ? argument_.data() : copy_.data(); }
  // Stores any copy in the argument.
  void WriteBack() const;

 private:
  Argument argument_;
  std::vector<std::byte> copy_;
};

// The type's code in a descriptor.
CFI_type_t CodeOf(ElementType type);

}  // namespace garray::internal::fortran

#endif  // GARRAY_FORTRAN_INTERNAL_ARGUMENT_H_
