#include "garray/graph/graph.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/id_order.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_graph.h"

namespace garray {
namespace graph_internal {
namespace {

// The number of the own vertex with that id, or kNoVertex.
int64_t FindOwn(const Part& part, std::span<const int64_t> own_ids, int64_t id) {
  const auto key = [&](int64_t some) { return KeyOfId(part.placement, some); };
  const auto at = std::ranges::lower_bound(own_ids, key(id), {}, key);
  return at != own_ids.end() && *at == id ? part.first + (at - own_ids.begin()) : Graph::kNoVertex;
}

absl::StatusOr<std::vector<int64_t>> FindVertices(const Graph& graph,
                                                  std::span<const int64_t> ids) {
  struct Start {
    int64_t key;
    int64_t rank;
  };
  struct Entry {
    size_t index;   // In the asker's list.
    int64_t value;  // An id on the way out, and a number on the way back.
  };
  const Team& team = graph.team();
  const Part& part = PartOf(graph);
  const std::span<const int64_t> own = graph.ids().Local().span();
  std::vector<Start> starts;
  if (!own.empty()) starts.push_back({KeyOfId(part.placement, own[0]), team.rank()});
  GARRAY_ASSIGN_OR_RETURN(starts, team.AllGather(starts));
  std::vector<int64_t> numbers(ids.size(), Graph::kNoVertex);
  std::vector<std::pair<int, Entry>> answers;
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(Exchange<Entry>(
      team,
      [&](Outbox<Entry>& outbox) {
        for (size_t i = 0; i < ids.size(); ++i) {
          const auto after =
              std::ranges::upper_bound(starts, KeyOfId(part.placement, ids[i]), {}, &Start::key);
          if (after != starts.begin()) outbox.Send(static_cast<int>(after[-1].rank), {i, ids[i]});
        }
      },
      [&](int asker, const Entry& entry) {
        answers.push_back({asker, {entry.index, FindOwn(part, own, entry.value)}});
      }));
  GARRAY_RETURN_IF_ERROR(Exchange<Entry>(
      team,
      [&](Outbox<Entry>& outbox) {
        for (const auto& [asker, answer] : answers) outbox.Send(asker, answer);
      },
      [&](int /*owner*/, const Entry& answer) { numbers[answer.index] = answer.value; }));
  return numbers;
}

}  // namespace

absl::Status AgreeOnGraph(const Graph& graph, const char* operation, const std::string& arguments,
                          const absl::Status& status) {
  const Part& part = PartOf(graph);
  return graph.team().Agree(operation,
                            absl::StrCat(part.Describe(), " ", part.serial, " of ",
                                         graph.vertex_count(), " vertices and ", graph.arc_count(),
                                         " arcs", arguments.empty() ? "" : ", ", arguments),
                            part.freed ? part.CheckOpen() : status);
}

}  // namespace graph_internal

absl::StatusOr<int64_t> Graph::CollectiveFindVertex(int64_t id) const {
  GARRAY_RETURN_IF_ERROR(
      graph_internal::AgreeOnGraph(*this, "Graph::CollectiveFindVertex", absl::StrCat("id ", id)));
  GARRAY_ASSIGN_OR_RETURN(
      const int64_t vertex,
      team().AllReduce(graph_internal::FindOwn(part(), ids_.Local().span(), id), Op::kMax));
  if (vertex != kNoVertex) return vertex;
  return absl::NotFoundError(
      absl::StrCat("the ", part().Describe(), " has no vertex with id ", id));
}

absl::StatusOr<std::vector<int64_t>> Graph::CollectiveFindVertices(
    std::span<const int64_t> ids) const {
  return graph_internal::RunKernel(*this, "Graph::CollectiveFindVertices",
                                   [&] { return graph_internal::FindVertices(*this, ids); });
}

absl::Status Graph::Free() {
  GARRAY_RETURN_IF_ERROR(graph_internal::AgreeOnGraph(*this, "Graph::Free", ""));
  GARRAY_RETURN_IF_ERROR(ids_.Free());
  *part_ = {.serial = part_->serial,
            .name = name(),
            .directed = directed(),
            .weighted = weighted(),
            .placement = placement(),
            .freed = true,
            .arc_count = arc_count(),
            .least_weight = least_weight(),
            .greatest_weight = greatest_weight()};
  names_.reset();
  return absl::OkStatus();
}

LocalGraph Graph::Local() const { return {open(), ids_.Local().data(), team().rank()}; }

const graph_internal::Part& Graph::open() const {
  if (part().freed) Abort(std::string(part().CheckOpen().message()));
  return part();
}

graph_internal::Offset Graph::OffsetOf(int64_t vertex) const {
  if (!open().OwnsNumber(vertex)) {
    Abort(absl::StrCat(part().Describe(), ": vertex ", vertex, " is not among this rank's, [",
                       part().first, ", ", part().first + part().own, ")"));
  }
  return static_cast<graph_internal::Offset>(vertex - part().first);
}

}  // namespace garray
