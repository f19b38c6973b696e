#include <utility>

#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"
#include "python/binding/values.h"

namespace garray::python {

void BindAlgorithms(nb::module_& module) {
  using Operand = const Held<AnyArray>&;
  const auto extremum = [](const AnyExtremum& found) {
    return std::pair(found.value, found.index);
  };
  module.def("fill",
             [](Operand x, const AnyValue& value) { Call([&] { return Fill(*x, value); }); });
  module.def("copy", [](Operand from, Operand to) {
    Call([&] { return Copy(AnySlice(*from), AnySlice(*to)); });
  });
  module.def("permute", [](Operand from, Operand to, const AnyIndex& axes) {
    Call([&] { return Permute(*from, *to, axes); });
  });
  module.def("scale",
             [](Operand x, const AnyValue& alpha) { Call([&] { return Scale(*x, alpha); }); });
  module.def("axpy", [](const AnyValue& alpha, Operand x, Operand y) {
    Call([&] { return Axpy(alpha, *x, *y); });
  });
  module.def("sum", [](Operand x) { return Call([&] { return Sum(*x); }); });
  module.def("dot", [](Operand x, Operand y) { return Call([&] { return Dot(*x, *y); }); });
  module.def("norm1", [](Operand x) { return Call([&] { return Norm1(*x); }); });
  module.def("norm2", [](Operand x) { return Call([&] { return Norm2(*x); }); });
  module.def("norm_inf", [](Operand x) { return Call([&] { return NormInf(*x); }); });
  module.def("least", [=](Operand x) { return extremum(Call([&] { return Min(*x); })); });
  module.def("greatest", [=](Operand x) { return extremum(Call([&] { return Max(*x); })); });
  module.def("scan", [](Operand from, Operand to, Op op) {
    Call([&] { return InclusiveScan(*from, *to, op); });
  });
  module.def("sort", [](Operand keys) { Call([&] { return Sort(AnySlice(*keys)); }); });
  module.def("sort_by_key",
             [](Operand keys, Operand values) { Call([&] { return SortByKey(*keys, *values); }); });
}

}  // namespace garray::python
