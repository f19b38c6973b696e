#include "examples/graph_driver/tables.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "spdlog/fmt/fmt.h"

namespace garray::examples {
namespace {

std::string Quoted(const std::string& name) {
  return absl::StrCat("\"", absl::StrReplaceAll(name, {{"\"", "\"\""}}), "\"");
}

bool IsSpreadsheet(TableStyle style) {
  return style == TableStyle::kCsv || style == TableStyle::kTsv;
}
char SeparatorOf(TableStyle style) {
  return style == TableStyle::kCsv ? ',' : style == TableStyle::kTsv ? '\t' : ' ';
}

// `name` as a field that a reader, or a spreadsheet, takes for that text.
std::string FieldOf(const std::string& name, TableStyle style) {
  const bool special = name.find_first_of("\"\t\r\n,;|") != std::string::npos ||
                       name.find_first_of("#%'{ ") == 0 || name.ends_with(' ');
  if (!IsSpreadsheet(style)) return special || absl::StrContains(name, ' ') ? Quoted(name) : name;
  // A spreadsheet would run what begins like a formula, unless an apostrophe comes first.
  const size_t first = name.find_first_not_of('\'');
  if (first != std::string::npos && absl::StrContains("=+-@\t\r", name[first]))
    return Quoted("'" + name);
  double number = 0;
  return special || absl::SimpleAtod(name, &number) ? Quoted(name) : name;
}

// Writes ids as numbers or as names.
class IdFields {
 public:
  // One-sided.
  static absl::StatusOr<IdFields> Of(const Graph& graph, std::span<const int64_t> ids,
                                     TableStyle style) {
    IdFields fields(ids);
    if (graph.vertex_names() == nullptr) return fields;
    GARRAY_ASSIGN_OR_RETURN(fields.names_, graph.vertex_names()->Names(ids));
    for (std::string& name : fields.names_) name = FieldOf(name, style);
    return fields;
  }

  // Appends the field of ids[i].
  void Append(size_t i, std::string& text) const {
    names_.empty() ? absl::StrAppend(&text, ids_[i]) : absl::StrAppend(&text, names_[i]);
  }

 private:
  explicit IdFields(std::span<const int64_t> ids) : ids_(ids) {}

  std::span<const int64_t> ids_;
  std::vector<std::string> names_;
};

template <class T>
void AppendNumber(T value, std::string& text) {
  if (std::isinf(value)) {
    text += "Infinity";
  } else {
    fmt::format_to(std::back_inserter(text), "{}", value);
  }
}

// Collective.
template <class T>
absl::StatusOr<Array<T>> Duplicate(const Array<T>& array) {
  GARRAY_ASSIGN_OR_RETURN(auto copy, Array<T>::Create(array.team(), array.distribution()));
  GARRAY_RETURN_IF_ERROR(Copy(array, copy));
  return copy;
}

template <class T>
absl::StatusOr<std::string> VertexRows(const Graph& graph, std::span<const int64_t> ids,
                                       std::span<const T> values, Column column, TableStyle style) {
  std::string text;
  if (IsSpreadsheet(style) && graph.team().rank() == 0) {
    text = absl::StrCat(graph.vertex_names() != nullptr ? "name" : "id",
                        std::string(1, SeparatorOf(style)), column.name, "\n");
  }
  std::span<const int64_t> labels;
  if constexpr (std::is_same_v<T, int64_t>) {
    if (column.holds_ids) labels = values;
  }
  GARRAY_ASSIGN_OR_RETURN(const IdFields vertices, IdFields::Of(graph, ids, style));
  GARRAY_ASSIGN_OR_RETURN(const IdFields others, IdFields::Of(graph, labels, style));
  for (size_t i = 0; i < ids.size(); ++i) {
    vertices.Append(i, text);
    text += SeparatorOf(style);
    column.holds_ids ? others.Append(i, text) : AppendNumber(values[i], text);
    text += '\n';
  }
  return text;
}

// Collective. What comes before the arcs.
absl::StatusOr<std::string> ArcHeader(const Graph& graph, TableStyle style) {
  if (IsSpreadsheet(style)) {
    std::string row = absl::StrCat("source,target", graph.weighted() ? ",weight" : "",
                                   graph.directed() ? "" : ",type", "\n");
    std::ranges::replace(row, ',', SeparatorOf(style));
    return row;
  }
  if (style == TableStyle::kPlain) {
    // Without a header row, a reader of names could not be sure that the first line is an edge.
    return absl::StrCat(graph.directed() ? "" : "# Undirected graph\n",
                        graph.vertex_names() == nullptr ? ""
                        : graph.weighted()              ? "source target weight\n"
                                                        : "source target\n");
  }
  const int64_t count = graph.vertex_count();
  const LocalGraph local = graph.Local();
  int64_t entries = 0;
  bool fits = graph.vertex_names() == nullptr;
  for (const LocalVertex vertex : local.Own()) {
    fits = fits && local.Id(vertex) >= 1 && local.Id(vertex) <= count;
    entries += std::ranges::count_if(local.Neighbors(vertex), [&](LocalVertex far) {
      return graph.directed() || far <= vertex;
    });
  }
  GARRAY_ASSIGN_OR_RETURN(fits, graph.team().AllReduce(fits, Op::kAnd));
  if (!fits) {
    return absl::InvalidArgumentError(absl::StrCat("Matrix Market numbers the vertices from 1 to ",
                                                   count,
                                                   ", and this graph does not: write .csv or .h5"));
  }
  GARRAY_ASSIGN_OR_RETURN(entries, graph.team().AllReduce(entries, Op::kSum));
  return absl::StrCat("%%MatrixMarket matrix coordinate ", graph.weighted() ? "real " : "pattern ",
                      graph.directed() ? "general\n" : "symmetric\n", count, " ", count, " ",
                      entries, "\n");
}

}  // namespace

absl::StatusOr<std::string> DescribeVertex(const Graph& graph, int64_t id) {
  GARRAY_ASSIGN_OR_RETURN(const IdFields fields, IdFields::Of(graph, {&id, 1}, TableStyle::kPlain));
  std::string text;
  fields.Append(0, text);
  return text;
}

template <class T>
absl::StatusOr<std::string> VertexTable(const Graph& graph, const Array<T>& values, Column column,
                                        TableStyle style) {
  absl::StatusOr<std::string> text;
  if (graph.placement() == VertexPlacement::kById) {
    text = VertexRows<T>(graph, graph.ids().Local().span(), values.Local().span(), column, style);
  } else {
    GARRAY_ASSIGN_OR_RETURN(Array<int64_t> ids, Duplicate(graph.ids()));
    GARRAY_ASSIGN_OR_RETURN(Array<T> sorted, Duplicate(values));
    GARRAY_RETURN_IF_ERROR(SortByKey(ids, sorted));
    text = VertexRows<T>(graph, ids.Local().span(), sorted.Local().span(), column, style);
  }
  GARRAY_RETURN_IF_ERROR(graph.team().Agree(text.status()));
  return text;
}

template absl::StatusOr<std::string> VertexTable(const Graph&, const Array<int64_t>&, Column,
                                                 TableStyle);
template absl::StatusOr<std::string> VertexTable(const Graph&, const Array<double>&, Column,
                                                 TableStyle);

absl::StatusOr<std::string> ArcTable(const Graph& graph, TableStyle style) {
  GARRAY_ASSIGN_OR_RETURN(std::string text, ArcHeader(graph, style));
  if (graph.team().rank() != 0) text.clear();
  const LocalGraph local = graph.Local();
  std::vector<int64_t> ids;
  for (const LocalVertex vertex : local.All()) ids.push_back(local.Number(vertex));
  GARRAY_RETURN_IF_ERROR(graph.ids().CollectiveGather(ids, ids));
  const absl::StatusOr<IdFields> fields = IdFields::Of(graph, ids, style);
  GARRAY_RETURN_IF_ERROR(graph.team().Agree(fields.status()));

  const char separator = SeparatorOf(style);
  for (const LocalVertex from : local.Own()) {
    for (const double* next = local.Weights(from).data();
         const LocalVertex to : local.Neighbors(from)) {
      const double weight = *next++;
      // Matrix Market keeps the lower triangle.
      if (!graph.directed() && ids[to.index()] > ids[from.index()]) continue;
      fields->Append(from.index(), text);
      fields->Append(to.index(), text += separator);
      if (graph.weighted()) AppendNumber(weight, text += separator);
      if (IsSpreadsheet(style) && !graph.directed()) (text += separator) += "Undirected";
      text += '\n';
    }
  }
  return text;
}

}  // namespace garray::examples
