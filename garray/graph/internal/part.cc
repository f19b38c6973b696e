#include "garray/graph/internal/part.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"

namespace garray {
namespace graph_internal {

absl::Status TooManyVertices(const char* who_has) {
  return absl::ResourceExhaustedError(
      absl::StrCat(who_has, " over ", kMostLocalVertices, " vertices: use more ranks"));
}

void RefuseVertex(const char* whose, LocalVertex vertex, size_t count) {
  Abort(absl::StrCat(whose, ": local vertex ", vertex.index(), " is not among its ", count,
                     ": the vertex is of another graph or rank, or this was moved from or freed"));
}

std::vector<const Rows*> Part::RowsAlong(ArcDirection direction) const {
  if (!directed || direction == ArcDirection::kOut) return {&out};
  if (direction == ArcDirection::kIn) return {&reversed};
  return {&out, &reversed};
}

std::vector<const Rows*> Part::RowsAgainst(ArcDirection direction) const {
  if (direction == ArcDirection::kBoth) return RowsAlong(direction);
  return RowsAlong(direction == ArcDirection::kOut ? ArcDirection::kIn : ArcDirection::kOut);
}

std::string Part::Describe() const {
  return name.empty() ? "graph" : absl::StrCat("graph \"", name, "\"");
}

absl::Status Part::CheckOpen() const {
  return freed ? absl::FailedPreconditionError(Describe() + " has been freed") : absl::OkStatus();
}

}  // namespace graph_internal

std::optional<LocalVertex> LocalGraph::Find(int64_t number) const {
  if (part_->OwnsNumber(number)) return part_->Own(static_cast<uint32_t>(number - part_->first));
  const std::span<const int64_t> all = part_->numbers;
  const auto ghosts =
      number < part_->first ? all.first(first_own_) : all.subspan(first_own_ + own_);
  const auto at = std::ranges::lower_bound(ghosts, number);
  if (at == ghosts.end() || *at != number) return std::nullopt;
  return LocalVertex(static_cast<uint32_t>(&*at - all.data()));
}

void LocalGraph::RefuseGhost(const graph_internal::Part& part, LocalVertex vertex) {
  if (vertex.index() >= part.local_count()) {
    graph_internal::RefuseVertex(part.Describe().c_str(), vertex, part.local_count());
  }
  Abort(absl::StrCat(part.Describe(), ": vertex ", part.numbers[vertex.index()],
                     " is a ghost here, and only its owner has its arcs and its id: test IsOwn"));
}

}  // namespace garray
