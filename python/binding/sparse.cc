#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/linear/read_matrix.h"
#include "garray/linear/sparse_multiply.h"
#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"
#include "python/binding/values.h"

namespace garray::python {
namespace {

using HeldMatrix = Held<AnySparseMatrix>;

SparseMatrixOptions MatrixOptionsOf(const std::string& name, const AnyDistribution* rows,
                                    const AnyDistribution* columns) {
  const auto typed = [](const AnyDistribution* given) {
    return given == nullptr ? std::nullopt : std::optional(ValueOf(given->As<1>()));
  };
  return {name, typed(rows), typed(columns)};
}

// The rows, the columns and the values of this rank's entries.
nb::tuple EntryLists(const HeldMatrix& matrix) {
  nb::tuple lists;
  WithNumberType(matrix->type().kind, [&]<class T>(T /*zero*/) {
    std::vector<int64_t> rows;
    std::vector<int64_t> columns;
    std::vector<T> values;
    Call([&] {
      return matrix->As<T>()->ForEachLocalEntry([&](int64_t row, int64_t column, T value) {
        rows.push_back(row);
        columns.push_back(column);
        values.push_back(value);
      });
    });
    lists = nb::make_tuple(NewArray(std::move(rows)), NewArray(std::move(columns)),
                           NewArray(std::move(values)));
  });
  return lists;
}

}  // namespace

void BindSparse(nb::module_& module) {
  nb::enum_<MatrixOp>(module, "MatrixOp")
      .value("N", MatrixOp::kNone)
      .value("T", MatrixOp::kTranspose)
      .value("C", MatrixOp::kConjugateTranspose);
  nb::class_<MultiplyOptions>(module, "MultiplyOptions")
      .def(nb::init<AnyValue, AnyValue, MatrixOp, MatrixOp>());
  nb::class_<SparseMatrixOptions>(module, "MatrixOptions")
      .def_static("of", MatrixOptionsOf, nb::arg(), nb::arg().none(), nb::arg().none());
  nb::class_<HeldMatrix>(module, "SparseMatrix")
      .def_static(
          "of_triples",
          [](const Held<Team>& team, const AnyIndex& shape, const Memory& row_list,
             const Memory& column_list, const Memory& values, const SparseMatrixOptions& options) {
            const auto rows = row_list.As<int64_t>();
            const auto columns = column_list.As<int64_t>();
            return Make([&] {
              return AnySparseMatrix::FromTriples(*team, {shape[0], shape[1]}, rows, columns,
                                                  values.values(), options);
            });
          })
      .def_static("of_graph",
                  [](const Held<Graph>& graph, ElementType type) {
                    return Make([&] { return AnySparseMatrix::FromGraph(*graph, type); });
                  })
      .def_static("read",
                  [](const Held<Team>& team, const nb::bytes& file, ElementType type,
                     const SparseMatrixOptions& options) {
                    const std::string path(TextOf(file));
                    return Make([&] { return ReadAnyMatrix(*team, path, type, options); });
                  })
      .def_prop_ro("name", [](const HeldMatrix& a) { return a->name(); })
      .def_prop_ro("dtype", [](const HeldMatrix& a) { return a->type(); })
      .def_prop_ro("entry_count", [](const HeldMatrix& a) { return a->entry_count(); })
      .def_prop_ro("rows",
                   [](const HeldMatrix& a) { return AnyDistribution(a->row_distribution()); })
      .def_prop_ro("columns",
                   [](const HeldMatrix& a) { return AnyDistribution(a->column_distribution()); })
      .def("free", Method(&AnySparseMatrix::Free))
      .def("local_entries", EntryLists)
      .def("multiply", [](const HeldMatrix& a, const Held<AnyArray>& x, const Held<AnyArray>& y,
                          const MultiplyOptions& options) {
        Call([&] { return Multiply(*a, *x, *y, options); });
      });
}

}  // namespace garray::python
