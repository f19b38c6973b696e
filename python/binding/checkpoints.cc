#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/io/checkpoint.h"
#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"
#include "python/binding/values.h"

namespace garray::python {
namespace {

CheckpointItem ItemOf(const std::string& name, nb::handle value) {
  if (nb::isinstance<Held<AnyArray>>(value)) return {name, *nb::cast<const Held<AnyArray>&>(value)};
  if (nb::isinstance<Held<AnyHashMap>>(value))
    return {name, *nb::cast<const Held<AnyHashMap>&>(value)};
  if (nb::isinstance<Held<Graph>>(value)) return {name, *nb::cast<const Held<Graph>&>(value)};
  if (nb::isinstance<Held<AnySparseMatrix>>(value))
    return {name, *nb::cast<const Held<AnySparseMatrix>&>(value)};
  return {name, nb::cast<AnyValue>(value)};
}

// The kind and the name of each thing that the file holds.
absl::StatusOr<std::vector<std::pair<std::string, std::string>>> Contents(
    const CheckpointReader& reader) {
  constexpr std::array kKinds = {"array", "map", "attribute"};
  GARRAY_ASSIGN_OR_RETURN(std::vector<std::string> groups, reader.GraphNames());
  GARRAY_ASSIGN_OR_RETURN(const std::vector<std::string> matrices, reader.SparseMatrixNames());
  GARRAY_ASSIGN_OR_RETURN(const std::vector<CheckpointEntry> entries, reader.List());
  std::vector<std::pair<std::string, std::string>> contents;
  contents.reserve(groups.size() + matrices.size() + entries.size());
  for (const std::string& name : groups) contents.emplace_back("graph", name);
  for (const std::string& name : matrices)
    contents.emplace_back("matrix", groups.emplace_back(name));
  for (const CheckpointEntry& entry : entries) {
    const bool in_group =
        entry.kind != CheckpointEntry::Kind::kAttribute &&
        std::ranges::count(groups, entry.name.substr(0, entry.name.find('/'))) > 0;
    if (!in_group) contents.emplace_back(kKinds.at(static_cast<size_t>(entry.kind)), entry.name);
  }
  return contents;
}

}  // namespace

void BindCheckpoints(nb::module_& module) {
  using Self = const Held<CheckpointReader>&;
  module.def("save", [](const Held<Team>& team, const nb::bytes& file, const nb::dict& values) {
    const std::string path(TextOf(file));
    std::vector<CheckpointItem> items;
    for (const auto [name, value] : values)
      items.push_back(ItemOf(std::string(TextOf(name)), value));
    Call([&] { return SaveCheckpoint(*team, path, items); });
  });
  nb::class_<Held<CheckpointReader>>(module, "Reader")
      .def_static("open",
                  [](const Held<Team>& team, const nb::bytes& file) {
                    const std::string path(TextOf(file));
                    return Make([&] { return CheckpointReader::Open(*team, path); });
                  })
      .def("contents", [](Self reader) { return Call([&] { return Contents(*reader); }); })
      .def("attribute",
           [](Self reader, const std::string& name) {
             return Call([&] { return reader->AnyAttribute(name); });
           })
      .def("graph",
           [](Self reader, const std::string& name) {
             return Make([&] { return reader->LoadGraph(name); });
           })
      .def("matrix",
           [](Self reader, const std::string& name, const SparseMatrixOptions& options) {
             return Make([&] { return reader->LoadAnySparseMatrix(name, options); });
           })
      .def("map",
           [](Self reader, const Held<Team>& team, const std::string& name) {
             return Make([&] { return reader->LoadAnyMap(name, {.grows = MapsCanGrow(*team)}); });
           })
      .def(
          "array",
          [](Self reader, const std::string& name, const AnyDistribution* distribution) {
            return Make([&] {
              return distribution != nullptr ? reader->LoadAnyArray(name, *distribution)
                                             : reader->LoadAnyArray(name);
            });
          },
          nb::arg(), nb::arg().none());
}

}  // namespace garray::python
