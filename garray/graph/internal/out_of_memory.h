// Turns std::bad_alloc on one rank into ResourceExhausted on all.
//
// A collective call runs inside CatchOutOfMemory. A rank that runs out of memory unwinds to there,
// and tells the others in a Team::Agree. They must be in one too, so code that has allocated in
// proportion to the graph calls AgreeOnMemory before any other collective. An Exchange catches for
// its own two functions, and RoundAfter for a step of a kernel.
#ifndef GARRAY_GRAPH_INTERNAL_OUT_OF_MEMORY_H_
#define GARRAY_GRAPH_INTERNAL_OUT_OF_MEMORY_H_

#include <cstddef>
#include <new>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"

namespace garray::graph_internal {

inline absl::Status OutOfMemory(const char* operation, int rank) {
  return absl::ResourceExhaustedError(absl::StrCat(
      operation, ": rank ", rank, " ran out of memory: raise its limit, or use more nodes"));
}

// Collective. Returns what `body` does, which is a status or a StatusOr.
template <class Body>
std::invoke_result_t<Body> CatchOutOfMemory(const Team& team, const char* operation, Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return team.Agree(OutOfMemory(operation, team.rank()));
  }
}

// Collective. Returns the error of a rank that has unwound to CatchOutOfMemory.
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

#endif  // GARRAY_GRAPH_INTERNAL_OUT_OF_MEMORY_H_
