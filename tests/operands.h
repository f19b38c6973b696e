// Arrays with a serial model, for the tests of the algorithms.
#ifndef TESTS_OPERANDS_H_
#define TESTS_OPERANDS_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "garray/array/array.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {

// The smallest budget, so that small arrays are fetched in several parts.
class AlgorithmTest : public TeamTest {
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .buffer_bytes = 64 << 10};
  }
};

template <int N, class T = int64_t>
struct Modelled {
  // Collective. Irregular and block arrays get ghost cells on request.
  Modelled(const Team& team, const Distribution<N>& distribution, std::vector<T> values,
           int64_t ghosts = 0)
      : array(Array<T, N>::Create(team, distribution, {.ghosts = internal::UniformIndex<N>(ghosts)})
                  .value()),
        model(std::move(values)) {
    const auto local = array.Local();
    local.bounds().ForEach(
        [&](const Index<N>& index) { local[index] = at(local.GlobalIndex(index)); });
  }

  T& at(const Index<N>& index) { return model[Flatten<N>(array.shape(), index)]; }

  std::vector<T> Read(const Box<N>& box) {
    std::vector<T> values;
    box.ForEach([&](const Index<N>& index) { values.push_back(at(index)); });
    return values;
  }
  void Write(const Box<N>& box, const std::vector<T>& values) {
    auto next = values.begin();
    box.ForEach([&](const Index<N>& index) { at(index) = *next++; });
  }

  // Collective.
  bool Matches() const { return Snapshot(array) == model; }

  Array<T, N> array;
  std::vector<T> model;
};

// Calls `check(a, box_a, b, box_b)` for arrays in each distribution: whole, and on random boxes of
// one shape; `b` with the same distribution as `a`, and with another.
template <int N, class Check>
void ForEachPair(const Team& team, const Index<N>& shape, Check check) {
  Random random(5);
  const auto all = AllDistributions<N>(shape, team.size());
  for (size_t i = 0; i < all.size(); ++i) {
    for (const size_t j : {i, (i + 1) % all.size()}) {
      Modelled<N> a(team, all[i], random.Values(all[i].size()), i == 1 ? 2 : 0);
      Modelled<N> b(team, all[j], random.Values(all[j].size()));
      const Box<N> box = random.BoxIn<N>(shape);
      Index<N> extents;
      for (int d = 0; d < N; ++d) Coordinates(extents)[d] = box.extent(d);
      SCOPED_TRACE(all[i].ToString() + " and " + all[j].ToString() + ", " + box.ToString());
      check(a, a.array.bounds(), b, b.array.bounds());
      check(a, box, b, i == j ? box : Box<N>({}, extents));
    }
  }
}

}  // namespace garray::test

#endif  // TESTS_OPERANDS_H_
