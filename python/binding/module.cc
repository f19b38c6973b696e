#include "python/binding/nanobind.h"
#include "python/binding/parts.h"

NB_MODULE(_core, module) {  // NOLINT
  namespace python = garray::python;
  if (_import_array() < 0) throw nanobind::python_error();
  nanobind::set_leak_warnings(false);  // Arrays may well live until the process ends.
  python::BindProcess(module);
  python::BindTeam(module);
  python::BindArray(module);
  python::BindIndexed(module);
  python::BindAlgorithms(module);
  python::BindMap(module);
  python::BindSync(module);
  python::BindGraph(module);
  python::BindSparse(module);
  python::BindDense(module);
  python::BindCheckpoints(module);
}
