// Makes a collective call fail on all ranks together, even if the cause is std::bad_alloc on one.
//
// A collective call runs inside UnlessOutOfMemory. A rank that runs out of memory unwinds to there,
// and tells the others in a Team::Agree. Their next collective must be an Agree too, so code that
// has allocated in proportion to the graph calls AgreeOnMemory before any other. Two need no such
// call: an Exchange, for what its producer and handler allocate, and a Courier's round, for its
// step. AllocateTogether, and so the Create of each of a kernel's parts, begins with one.
#ifndef GARRAY_GRAPH_INTERNAL_COLLECTIVE_H_
#define GARRAY_GRAPH_INTERNAL_COLLECTIVE_H_

#include <cstdint>
#include <new>
#include <numeric>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray::graph_internal {

// Collective. Team::Agree, in which the ranks must also name the same graph.
absl::Status AgreeOnGraph(const Graph& graph, const char* operation, const std::string& arguments,
                          const absl::Status& status = absl::OkStatus());

// Unless `valid`, returns InvalidArgument, as in "PageRank: damping is 2, and must be from 0 to 1".
absl::Status CheckArgument(bool valid, const char* name, auto value, const auto&... range) {
  if (valid) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(name, " is ", value, ", and must be ", range...));
}

inline absl::Status OutOfMemory(const char* operation, int rank) {
  return absl::ResourceExhaustedError(absl::StrCat(
      operation, ": rank ", rank, " ran out of memory: raise its limit, or use more nodes"));
}

// Collective. Returns the status or StatusOr that `body` does, unless a rank runs out of memory.
template <class Body>
std::invoke_result_t<Body> UnlessOutOfMemory(const Team& team, const char* operation, Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return team.Agree(OutOfMemory(operation, team.rank()));
  }
}

// Collective. The same for a kernel or a verifier, once the ranks have agreed as in AgreeOnGraph.
template <class Body>
std::invoke_result_t<Body> RunKernel(const Graph& graph, const char* operation, Body body,
                                     const std::string& arguments = {},
                                     const absl::Status& status = absl::OkStatus()) {
  GARRAY_RETURN_IF_ERROR(AgreeOnGraph(graph, operation, arguments, status));
  return UnlessOutOfMemory(graph.team(), operation, body);
}

// Collective. Returns the error of a rank that has unwound to UnlessOutOfMemory.
inline absl::Status AgreeOnMemory(const Team& team) { return team.Agree(absl::OkStatus()); }

// Collective. Calls `allocate`, which may throw std::bad_alloc. Then agrees on memory, and as in
// AgreeOnGraph.
template <class Allocate>
absl::Status AllocateTogether(const Graph& graph, const char* operation,
                              const std::string& arguments, Allocate allocate) {
  GARRAY_RETURN_IF_ERROR(UnlessOutOfMemory(graph.team(), operation, [&] {
    allocate();
    return AgreeOnMemory(graph.team());
  }));
  return AgreeOnGraph(graph, operation, arguments);
}

// Collective. A distribution in which this rank has `count` elements.
inline absl::StatusOr<Distribution<1>> ByCounts(const Team& team, int64_t count) {
  GARRAY_ASSIGN_OR_RETURN(std::vector<int64_t> bounds, team.AllGather(count));
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  bounds.insert(bounds.begin(), 0);
  return Distribution<1>::Irregular(bounds);
}

// Collective, and a Sync. Returns InvalidArgument unless all pass one `array`, laid out as the
// graph's `wanted` distribution says, which the message calls `what`.
template <class T>
absl::Status AgreeOnLayout(const Team& team, const Array<T>& array, const Distribution<1>& wanted,
                           const char* what = "distribution") {
  const int rank = team.rank();
  const Distribution<1>& actual = array.distribution();
  GARRAY_RETURN_IF_ERROR(
      team.Agree(actual.ranks() == team.size() && array.team().rank() == rank &&
                         actual.Owned(rank) == wanted.Owned(rank)
                     ? absl::OkStatus()
                     : absl::InvalidArgumentError(absl::StrCat(
                           "array \"", array.name(), "\" does not have the graph's ", what))));
  // A gather of nothing checks that the ranks name one array, and that it has not been freed.
  GARRAY_RETURN_IF_ERROR(array.CollectiveGather({}, {}));
  return team.Sync();
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_COLLECTIVE_H_
