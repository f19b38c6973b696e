// What the verifiers share. Each checks conditions that together only the right answer meets, with
// the graph's public calls and plain exchanges, and with no code of the kernel that it checks.
#ifndef GARRAY_GRAPH_INTERNAL_KERNELS_VERIFY_H_
#define GARRAY_GRAPH_INTERNAL_KERNELS_VERIFY_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"

namespace garray::graph_internal {

// The number of this rank's first vertex.
inline int64_t FirstVertex(const Graph& graph) { return *graph.LocalVertices().begin(); }
inline bool Owns(const Graph& graph, int64_t vertex) {
  return graph.Owner(vertex) == graph.team().rank();
}

// A property's values for the own vertices, by number.
template <class T>
class OwnValues {
 public:
  // Collective. Returns InvalidArgument unless all pass one `array`, laid out as the vertices are.
  static absl::StatusOr<OwnValues> Of(const Graph& graph, const Array<T>& array) {
    GARRAY_RETURN_IF_ERROR(AgreeOnLayout(graph.team(), array, graph.distribution()));
    return OwnValues(graph, array.Local().span());
  }
  OwnValues(const Graph& graph, std::span<const T> values)
      : first_(FirstVertex(graph)), values_(values) {}

  T operator[](int64_t vertex) const { return values_[vertex - first_]; }

 private:
  int64_t first_;
  std::span<const T> values_;
};

// Remembers the first fault that a rank finds.
class Verdict {
 public:
  Verdict(const Graph& graph, const char* kernel)
      : graph_(graph), kernel_(kernel), ids_(graph, graph.ids().Local().span()) {}

  int64_t IdOf(int64_t vertex) const { return ids_[vertex]; }

  // Unless `holds`, the fault is "the vertex with id 7" and then `words`.
  template <class... Words>
  void Require(bool holds, int64_t vertex, const Words&... words) {
    if (!holds) Reject("the vertex with id ", IdOf(vertex), words...);
  }
  template <class... Words>
  void Reject(const Words&... words) {
    if (!fault_.ok()) return;
    fault_ = absl::DataLossError(absl::StrCat("the result of ", kernel_, " is wrong: ", words...));
  }

  // Unless `claimed` is `right`, up to a relative `rounding`, the fault names both as a `what`.
  template <class T>
  void RequireValue(int64_t vertex, const char* what, T claimed, T right, double rounding = 0) {
    const bool near = rounding > 0 && std::abs(static_cast<double>(claimed - right)) <=
                                          rounding * static_cast<double>(right);
    Require(claimed == right || near, vertex, " has ", what, " ", claimed, ", but should have ",
            right);
  }

  // Collective.
  absl::Status Agree() const { return graph_.team().Agree(fault_); }

 private:
  const Graph& graph_;
  const char* kernel_;
  OwnValues<int64_t> ids_;
  absl::Status fault_;
};

// Which arcs a verifier follows. kSimple has one to each other vertex that shares any arc.
enum class Ways : uint8_t { kForward, kBackward, kBoth, kSimple };

// Calls `visit(far, weight)` for the arcs of an own `vertex`. Backwards, the weight is 1.
template <class Visit>
void ForEachArc(const Graph& graph, int64_t vertex, Ways ways, Visit visit) {
  const auto out = graph.Neighbors(vertex);
  if (ways != Ways::kBackward || !graph.directed()) {
    for (const double* weight = graph.Weights(vertex).data(); const int64_t far : out) {
      if (ways != Ways::kSimple || far != vertex) visit(far, *weight);
      ++weight;
    }
  }
  if (ways == Ways::kForward || !graph.directed()) return;
  for (const int64_t far : graph.InNeighbors(vertex)) {
    if (ways != Ways::kSimple || (far != vertex && !std::ranges::binary_search(out, far)))
      visit(far, 1.0);
  }
}

// Collective. Sends `offer(vertex, weight)` along each arc of the own `vertices`, and calls
// `take(vertex, value)` at the far end's owner.
template <class Vertices, class Offer, class Take>
absl::Status SendAlongArcs(const Graph& graph, const Vertices& vertices, Offer offer, Take take,
                           Ways ways = Ways::kForward) {
  struct Message {
    int64_t vertex;
    decltype(offer(0, 1.0)) value;
  };
  const Distribution<1>& distribution = graph.distribution();
  const auto produce = [&](Outbox<Message>& outbox) {
    for (const int64_t vertex : vertices) {
      ForEachArc(graph, vertex, ways, [&](int64_t far, double weight) {
        outbox.Send(distribution.Owner(far), {far, offer(vertex, weight)});
      });
    }
  };
  return Exchange<Message>(graph.team(), produce, [&](int /*source*/, const Message& message) {
    take(message.vertex, message.value);
  });
}

// Collective. The same, from the own `seeds` and then once from each vertex for which `accept`
// returns true. Returns for each own vertex whether it was a seed or accepted.
template <class Offer, class Accept>
absl::StatusOr<std::vector<char>> Flood(const Graph& graph, std::vector<int64_t> seeds, Offer offer,
                                        Accept accept, Ways ways = Ways::kForward) {
  const int64_t first = FirstVertex(graph);
  std::vector<char> flooded(graph.LocalVertices().size(), 0);
  for (const int64_t seed : seeds) flooded[seed - first] = 1;
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  const auto take = [&](int64_t vertex, auto value) {
    if (accept(vertex, value) && std::exchange(flooded[vertex - first], 1) == 0) {
      seeds.push_back(vertex);
    }
  };
  for (bool more = true; more;) {
    GARRAY_RETURN_IF_ERROR(SendAlongArcs(graph, std::exchange(seeds, {}), offer, take, ways));
    GARRAY_ASSIGN_OR_RETURN(more, graph.team().AllReduce(!seeds.empty(), Op::kOr));
  }
  return flooded;
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_KERNELS_VERIFY_H_
