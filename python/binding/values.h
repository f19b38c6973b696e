// Python's and NumPy's values as the library's, and back. nanobind converts arguments and results:
//
//   ElementType   A NumPy dtype, or the class bytes for strings.
//   AnyValue      A NumPy scalar or array of one element, or bytes. It returns a scalar or bytes.
//   AnyIndex      A sequence of integers. It returns a tuple.
//   Op            Its name, such as "sum".
//   Memory        A NumPy array with no gaps, in row-major order.
#ifndef PYTHON_BINDING_VALUES_H_
#define PYTHON_BINDING_VALUES_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "python/binding/nanobind.h"

namespace garray::python {

// The elements of a NumPy array, which its caller keeps alive.
struct Memory {
  AnyBuffer<void> buffer() const { return {type, data, size}; }
  AnyBuffer<const void> values() const { return {type, data, size}; }
  // Raises TypeError unless it holds T.
  template <class T>
  std::span<T> As() const {
    if (type != kElementType<T>) throw nb::type_error("an array has the wrong dtype");
    return {static_cast<T*>(data), static_cast<size_t>(size)};
  }

  ElementType type = ElementType::Opaque(0);
  void* data = nullptr;
  int64_t size = 0;
};

std::optional<ElementType> TypeOf(nb::handle dtype);
std::optional<Memory> MemoryOf(nb::handle array);
std::optional<AnyValue> ValueFrom(nb::handle value);
std::optional<Op> OpNamed(nb::handle name);

// A type that garray knows by its size alone becomes NumPy's void, and its values bytes.
nb::object DtypeOf(ElementType type);
nb::object ToPython(const AnyValue& value);

// The bytes of a bytes object, or the UTF-8 of a str, which last as long as that.
std::string_view TextOf(nb::handle text);

// A NumPy array over memory that `owner` keeps alive. `strides` count bytes, and may be empty.
nb::object ViewOf(nb::handle dtype, void* data, const AnyIndex& shape, const AnyIndex& strides,
                  std::shared_ptr<const void> owner);

template <class T>
nb::object NewArray(std::vector<T> values) {
  const auto kept = std::make_shared<std::vector<T>>(std::move(values));
  return ViewOf(DtypeOf(kElementType<T>), kept->data(), {kept->size()}, {}, kept);
}

}  // namespace garray::python

namespace nanobind::detail {

// Converts an argument with `kConvert`, which returns nothing for a value of another type.
template <class T, auto kConvert>
struct OptionalCaster {  // NOLINT(readability-identifier-naming)
  using Value = T;
  static constexpr auto Name = const_name("object");  // NOLINT(readability-identifier-naming)
  template <class Wanted>
  using Cast = movable_cast_t<Wanted>;
  template <class>
  static constexpr bool can_cast() {
    return true;
  }

  bool from_python(handle source, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    converted = kConvert(source);
    return converted.has_value();
  }
  // NOLINTBEGIN(bugprone-unchecked-optional-access)
  explicit operator T&() { return *converted; }
  explicit operator T&&() { return std::move(*converted); }
  // NOLINTEND(bugprone-unchecked-optional-access)

  std::optional<T> converted;
};

template <>
struct type_caster<garray::ElementType>
    : OptionalCaster<garray::ElementType, garray::python::TypeOf> {
  static handle from_cpp(garray::ElementType type, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) {
    return garray::python::DtypeOf(type).release();
  }
};

template <>
struct type_caster<garray::AnyValue> : OptionalCaster<garray::AnyValue, garray::python::ValueFrom> {
  static handle from_cpp(const garray::AnyValue& value, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) {
    return garray::python::ToPython(value).release();
  }
};

template <>
struct type_caster<garray::python::Memory>
    : OptionalCaster<garray::python::Memory, garray::python::MemoryOf> {};

template <>
struct type_caster<garray::Op> : OptionalCaster<garray::Op, garray::python::OpNamed> {};

template <>
struct type_caster<garray::AnyIndex> : list_caster<garray::AnyIndex, int64_t> {
  static handle from_cpp(const garray::AnyIndex& index, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) {
    return nanobind::tuple(cast(std::vector<int64_t>(index.begin(), index.end()))).release();
  }
};

}  // namespace nanobind::detail

#endif  // PYTHON_BINDING_VALUES_H_
