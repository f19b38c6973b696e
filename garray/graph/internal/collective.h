// Makes a collective call fail on all ranks together, even if the cause is std::bad_alloc on one.
//
// A collective call runs inside UnlessOutOfMemory. A rank that runs out of memory unwinds to there,
// and tells the others in a Team::Agree. Their next collective must be an Agree too, so code that
// has allocated in proportion to the graph calls AgreeOnMemory before any other. Two need no such
// call: an Exchange, for what its producer and handler allocate, and RoundAfter, for its step.
#ifndef GARRAY_GRAPH_INTERNAL_COLLECTIVE_H_
#define GARRAY_GRAPH_INTERNAL_COLLECTIVE_H_

#include <cstddef>
#include <new>
#include <string>
#include <type_traits>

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

// Collective. Calls `step`, which fills the outboxes and returns a value, and then makes a
// CollectiveRound. The round also says whether a step ran out of memory, which spares an Agree.
template <class Message, class Step, class Combine, class T = std::invoke_result_t<Step>>
absl::StatusOr<T> RoundAfter(const Team& team, NeighborExchange<Message>& exchange, Step step,
                             Combine combine) {
  struct Outcome {
    T value;
    bool failed;
  };
  Outcome own = {};
  try {
    own.value = step();
  } catch (const std::bad_alloc&) {
    own.failed = true;
    for (size_t i = 0; i < exchange.neighbors().size(); ++i) exchange.outbox(i).clear();
  }
  const absl::StatusOr<Outcome> all =
      exchange.CollectiveRound(own, [&](const Outcome& a, const Outcome& b) {
        return Outcome{combine(a.value, b.value), a.failed || b.failed};
      });
  if (own.failed) throw std::bad_alloc();
  if (all.ok() && !all->failed) [[likely]]
    return all->value;
  // A round also fails, here and then at the neighbours, if there is no room for its messages.
  const absl::Status memory =
      team.Agree(absl::IsResourceExhausted(all.status()) ? all.status() : absl::OkStatus());
  return all.ok() || absl::IsResourceExhausted(memory) ? memory : all.status();
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_COLLECTIVE_H_
