// What the files of hash_map_test share.
#ifndef TESTS_CONTAINERS_FIXTURES_H_
#define TESTS_CONTAINERS_FIXTURES_H_

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "garray/containers/hash_map.h"
#include "tests/mpi_test.h"

namespace garray::test {

using Words = HashMap<int64_t, int64_t>;
using Strings = HashMap<std::string, std::string>;

inline std::vector<int64_t> Range(int64_t first, int64_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

class Maps : public TeamTest {};

// Batches take many parts and rounds.
class MapsWithSmallBuffers : public TeamTest {
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .buffer_bytes = 64 << 10};
  }
};

}  // namespace garray::test

#endif  // TESTS_CONTAINERS_FIXTURES_H_
