#include "python/binding/values.h"

#include <algorithm>
#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "python/binding/nanobind.h"

namespace garray::python {
namespace {

struct Dtype {
  ElementType type;
  char kind;  // As NumPy's.
  int number;
};

constexpr std::array<Dtype, 13> kDtypes = {{
    {kElementType<bool>, 'b', NPY_BOOL},
    {kElementType<int8_t>, 'i', NPY_INT8},
    {kElementType<int16_t>, 'i', NPY_INT16},
    {kElementType<int32_t>, 'i', NPY_INT32},
    {kElementType<int64_t>, 'i', NPY_INT64},
    {kElementType<uint8_t>, 'u', NPY_UINT8},
    {kElementType<uint16_t>, 'u', NPY_UINT16},
    {kElementType<uint32_t>, 'u', NPY_UINT32},
    {kElementType<uint64_t>, 'u', NPY_UINT64},
    {kElementType<float>, 'f', NPY_FLOAT32},
    {kElementType<double>, 'f', NPY_FLOAT64},
    {kElementType<std::complex<float>>, 'c', NPY_COMPLEX64},
    {kElementType<std::complex<double>>, 'c', NPY_COMPLEX128},
}};

constexpr std::array<std::pair<std::string_view, Op>, 8> kOps = {{{"sum", Op::kSum},
                                                                  {"prod", Op::kProduct},
                                                                  {"min", Op::kMin},
                                                                  {"max", Op::kMax},
                                                                  {"and", Op::kAnd},
                                                                  {"or", Op::kOr},
                                                                  {"xor", Op::kXor},
                                                                  {"replace", Op::kReplace}}};

ElementType TypeOfDescriptor(PyArray_Descr* descriptor) {
  const int64_t size = PyDataType_ELSIZE(descriptor);
  for (const Dtype& dtype : kDtypes) {
    if (dtype.kind == descriptor->kind && dtype.type.size == size) return dtype.type;
  }
  return ElementType::Opaque(size);
}

// Takes over what a call of the C API has returned, or raises its error.
template <class Object>
nb::object Take(Object* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(reinterpret_cast<PyObject*>(made));
}

}  // namespace

std::optional<ElementType> TypeOf(nb::handle dtype) {
  if (dtype.is(nb::handle(&PyBytes_Type))) return kElementType<std::string>;
  if (!PyArray_DescrCheck(dtype.ptr())) return std::nullopt;
  return TypeOfDescriptor(reinterpret_cast<PyArray_Descr*>(dtype.ptr()));
}

std::optional<Memory> MemoryOf(nb::handle array) {
  if (!PyArray_Check(array.ptr())) return std::nullopt;
  auto* const elements = reinterpret_cast<PyArrayObject*>(array.ptr());
  if (!PyArray_ISCARRAY_RO(elements)) return std::nullopt;
  return Memory{TypeOfDescriptor(PyArray_DESCR(elements)), PyArray_DATA(elements),
                PyArray_SIZE(elements)};
}

std::optional<AnyValue> ValueFrom(nb::handle value) {
  if (PyBytes_CheckExact(value.ptr())) return AnyValue(TextOf(value));
  nb::object array = nb::borrow(value);
  if (PyArray_IsScalar(value.ptr(), Generic))
    array = Take(PyArray_FromScalar(value.ptr(), nullptr));
  const std::optional<Memory> memory = MemoryOf(array);
  if (!memory || memory->size != 1) return std::nullopt;
  return AnyValue(memory->type, memory->data);
}

std::optional<Op> OpNamed(nb::handle name) {
  for (const auto& [text, op] : kOps) {
    if (nb::isinstance<nb::str>(name) &&
        PyUnicode_CompareWithASCIIString(name.ptr(), text.data()) == 0)
      return op;
  }
  return std::nullopt;
}

nb::object DtypeOf(ElementType type) {
  if (type.is_string()) return nb::borrow(reinterpret_cast<PyObject*>(&PyBytes_Type));
  const auto* const known = std::ranges::find(kDtypes, type, &Dtype::type);
  if (known != kDtypes.end()) return Take(PyArray_DescrFromType(known->number));
  return nb::module_::import_("numpy").attr("dtype")(absl::StrCat("V", type.size));
}

nb::object ToPython(const AnyValue& value) {
  if (!value.type().is_number() && value.type() != kElementType<bool>) {
    return nb::bytes(value.bytes().data(), value.bytes().size());
  }
  const nb::object dtype = DtypeOf(value.type());
  return Take(PyArray_Scalar(const_cast<void*>(value.data()),
                             reinterpret_cast<PyArray_Descr*>(dtype.ptr()), nullptr));
}

std::string_view TextOf(nb::handle text) {
  if (PyBytes_Check(text.ptr())) {
    return {PyBytes_AS_STRING(text.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(text.ptr()))};
  }
  Py_ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<size_t>(size)};
}

nb::object ViewOf(nb::handle dtype, void* data, const AnyIndex& shape, const AnyIndex& strides,
                  std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  if (!PyArray_DescrCheck(dtype.ptr())) throw nb::type_error("a view needs a dtype");
  nb::capsule base(new Owner(std::move(owner)),
                   [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
  // The array takes over a reference to each of the two.
  nb::object array = Take(PyArray_NewFromDescr(
      &PyArray_Type, reinterpret_cast<PyArray_Descr*>(dtype.inc_ref().ptr()),
      static_cast<int>(shape.size()), shape.data(), strides.empty() ? nullptr : strides.data(),
      data, data == nullptr ? 0 : NPY_ARRAY_WRITEABLE, nullptr));
  if (data != nullptr && PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array.ptr()),
                                               base.release().ptr()) < 0) {
    throw nb::python_error();
  }
  return array;
}

}  // namespace garray::python
