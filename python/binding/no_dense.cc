// Takes the place of dense.cc where there is no BLAS. The package then finds no `multiply`.
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"

namespace garray::python {

void BindDense(nb::module_& /*module*/) {}

}  // namespace garray::python
