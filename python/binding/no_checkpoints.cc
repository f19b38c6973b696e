// Takes the place of checkpoints.cc where there is no HDF5. The package then finds no `save`.
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"

namespace garray::python {

void BindCheckpoints(nb::module_& /*module*/) {}

}  // namespace garray::python
