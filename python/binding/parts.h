// The parts of the module garray._core. python/garray/_core.pyi describes what they add.
#ifndef PYTHON_BINDING_PARTS_H_
#define PYTHON_BINDING_PARTS_H_

#include "garray/garray.h"
#include "python/binding/nanobind.h"

namespace garray::python {

void BindProcess(nb::module_& module);
void BindTeam(nb::module_& module);
void BindArray(nb::module_& module);
void BindIndexed(nb::module_& module);
void BindAlgorithms(nb::module_& module);
void BindMap(nb::module_& module);
void BindSync(nb::module_& module);
void BindGraph(nb::module_& module);
void BindSparse(nb::module_& module);
void BindDense(nb::module_& module);
void BindCheckpoints(nb::module_& module);

// Whether the team's transport lets a map grow under one-sided writes.
bool MapsCanGrow(const Team& team);

}  // namespace garray::python

#endif  // PYTHON_BINDING_PARTS_H_
