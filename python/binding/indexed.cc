// The base class of garray.Array. It reads and writes one element without running any Python code,
// and hands every other key, and every mistake, to the subclass's `_read` and `_write`.
#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <iterator>
#include <memory>
#include <new>
#include <optional>
#include <tuple>
#include <type_traits>

#include "garray/garray.h"
#include "garray/team/internal/wait.h"
#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"
#include "python/binding/values.h"

namespace garray::python {
namespace {

class Indexed {
 public:
  explicit Indexed(const Held<AnyArray>& array)
      : array_(*array),
        dtype_(DtypeOf(array->type())),
        distribution_(array->distribution()),
        shape_(array->shape()) {
    const Team& team = array->team();
    const ElementType type = array->type();
    usable_ = (type.is_number() || type == kElementType<bool>) && !team.options().check;
    in_memory_ = std::ssize(team.node_ranks()) == team.size();
  }

  // These return null, false or None, with no error set, for what is left to Python.

  PyObject* Read(PyObject* key) const {
    AnyIndex index;
    if (!Locate(key, index)) return nullptr;
    return ToScalar(
        Run([&] { return in_memory_ || IsOnNode(index) ? array_->Get(index) : Fetch(index); }));
  }

  bool Write(PyObject* key, PyObject* given) const {
    AnyIndex index;
    AnyValue value;
    return Locate(key, index) && Convert(given, value) &&
           Run([&] { return array_->Put(index, value); }).ok();
  }

  bool Accumulate(nb::handle key, nb::handle given, nb::handle name) const {
    AnyIndex index;
    AnyValue value;
    const std::optional<Op> op = OpNamed(name);
    if (!op || !Locate(key.ptr(), index) || !Convert(given.ptr(), value)) return false;
    return Run([&] { return array_->Accumulate(index, value, *op); }).ok();
  }

  nb::object FetchOp(nb::handle key, nb::handle given, nb::handle name) const {
    AnyIndex index;
    AnyValue value;
    const std::optional<Op> op = OpNamed(name);
    if (!op || !Locate(key.ptr(), index) || !Convert(given.ptr(), value)) return nb::none();
    PyObject* const before = ToScalar(Run([&] { return array_->FetchOp(index, value, *op); }));
    return before == nullptr ? nb::none() : nb::steal(before);
  }

 private:
  // Returns the status of `body`. It keeps the GIL if that cannot wait.
  template <class Body, class Result = std::invoke_result_t<Body>>
  Result Run(Body body) const {
    if (in_memory_) {
      if (const auto turn = TryTurn()) return body();
    }
    Result result;
    Call([&] { return result = body(), absl::OkStatus(); });
    return result;
  }

  PyObject* ToScalar(absl::StatusOr<AnyValue> value) const {
    if (!value.ok()) return nullptr;
    return PyArray_Scalar(value->data(), reinterpret_cast<PyArray_Descr*>(dtype_.ptr()), nullptr);
  }

  bool IsOnNode(const AnyIndex& index) const {
    return std::ranges::binary_search(array_->team().node_ranks(),
                                      distribution_.Locate(index)->rank);
  }

  // A Get that Ctrl-C can interrupt.
  absl::StatusOr<AnyValue> Fetch(const AnyIndex& index) const {
    struct Transfer {
      std::complex<double> room;  // For the largest number.
      Request request;
    };
    auto transfer = std::make_unique<Transfer>();
    AnyIndex end = index;
    for (int64_t& each : end) ++each;
    GARRAY_RETURN_IF_ERROR(
        array_->GetAsync({index, end}, {array_->type(), &transfer->room, 1}, &transfer->request));
    absl::Status waited =
        internal::WaitForTransferOrInterrupt([&] { return transfer->request.Test(); });
    if (waited.ok()) return AnyValue(array_->type(), &transfer->room);
    std::ignore = transfer.release();  // The answer may yet arrive.
    return waited;
  }

  bool Locate(PyObject* key, AnyIndex& index) const {
    const bool several = PyTuple_CheckExact(key);
    if (!usable_ || (several ? PyTuple_GET_SIZE(key) : 1) != std::ssize(shape_)) return false;
    for (const int64_t extent : shape_) {
      PyObject* const item = several ? PyTuple_GET_ITEM(key, index.size()) : key;
      if (!PyLong_CheckExact(item) && !PyArray_IsScalar(item, Integer)) return false;
      const int64_t at = PyNumber_AsSsize_t(item, nullptr);  // It clips what is too large.
      if (at == -1 && PyErr_Occurred() != nullptr) return PyErr_Clear(), false;
      if (at < -extent || at >= extent) return false;
      index.push_back(at < 0 ? at + extent : at);
    }
    return true;
  }

  // Only where the library converts as NumPy does, or else fails.
  bool Convert(PyObject* given, AnyValue& value) const {
    const ElementType type = array_->type();
    if (PyFloat_CheckExact(given) && type.is_number() && !type.is_integer()) {
      value = PyFloat_AS_DOUBLE(given);
      return true;
    }
    if (!PyLong_CheckExact(given) || (!type.is_integer() && type != kElementType<double>))
      return false;
    int overflow = 0;
    value = int64_t{PyLong_AsLongAndOverflow(given, &overflow)};
    return overflow == 0;
  }

  Held<AnyArray> array_;
  nb::object dtype_;
  AnyDistribution distribution_;
  AnyIndex shape_;
  bool usable_;     // Its elements have a scalar type, and no call needs its line.
  bool in_memory_;  // No call waits for another rank.
};

// Returns what `body` does, or `failed` with Python's error set.
template <class Result, class Body>
Result AtSlot(Result failed, Body body) {
  try {
    return body();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  }
  return failed;
}

PyObject* GetItem(PyObject* self, PyObject* key) {
  return AtSlot<PyObject*>(nullptr, [&] {
    PyObject* const value = nb::inst_ready(self) ? nb::inst_ptr<Indexed>(self)->Read(key) : nullptr;
    return value != nullptr ? value
                            : nb::handle(self).attr("_read")(nb::handle(key)).release().ptr();
  });
}

int SetItem(PyObject* self, PyObject* key, PyObject* value) {
  if (value == nullptr) {
    PyErr_SetString(PyExc_ValueError, "cannot delete array elements");
    return -1;
  }
  return AtSlot(-1, [&] {
    if (!nb::inst_ready(self) || !nb::inst_ptr<Indexed>(self)->Write(key, value)) {
      nb::handle(self).attr("_write")(nb::handle(key), nb::handle(value));
    }
    return 0;
  });
}

}  // namespace

void BindIndexed(nb::module_& module) {
  static const std::array<PyType_Slot, 3> slots = {
      {{Py_mp_subscript, reinterpret_cast<void*>(GetItem)},
       {Py_mp_ass_subscript, reinterpret_cast<void*>(SetItem)},
       {0, nullptr}}};
  nb::class_<Indexed>(module, "Indexed", nb::type_slots(slots.data()))
      .def(nb::init<const Held<AnyArray>&>())
      .def("_accumulate_one", &Indexed::Accumulate, nb::arg().none(), nb::arg().none(),
           nb::arg().none())
      .def("_fetch_op_one", &Indexed::FetchOp, nb::arg().none(), nb::arg().none(),
           nb::arg().none());
}

}  // namespace garray::python
