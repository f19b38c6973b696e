#include "garray/garray.h"
#include "garray/linear/multiply.h"
#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"

namespace garray::python {

void BindDense(nb::module_& module) {
  using Matrix = const Held<AnyArray>&;
  module.def("multiply", [](Matrix a, Matrix b, Matrix c, const MultiplyOptions& options) {
    Call([&] { return Multiply(AnySlice(*a), *b, *c, options); });
  });
}

}  // namespace garray::python
