// nanobind, its conversions of the standard types, and NumPy's C API.
#ifndef PYTHON_BINDING_NANOBIND_H_
#define PYTHON_BINDING_NANOBIND_H_

// IWYU pragma: begin_exports
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

// Built with NumPy 2's headers, the module also loads under NumPy 1. Its sources are compiled as
// one unit, and so share the table of NumPy's functions.
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>
// IWYU pragma: end_exports

namespace garray::python {
namespace nb = nanobind;  // NOLINT(misc-unused-alias-decls)
}  // namespace garray::python

#endif  // PYTHON_BINDING_NANOBIND_H_
