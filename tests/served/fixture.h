#ifndef TESTS_SERVED_FIXTURE_H_
#define TESTS_SERVED_FIXTURE_H_

#include <chrono>
#include <cstdint>
#include <thread>

#include "garray/garray.h"
#include "tests/mpi_test.h"

namespace garray::test {

// A served team of several nodes. The parameter is its ranks for each node.
class ServedTest : public TeamTest {
 protected:
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .transport = Transport::kServed};
  }
  void SetUp() override {
    TeamTest::SetUp();
    if (one_node()) GTEST_SKIP();
  }

  // The `n`-th of the keys from 0 on that belong to `owner`.
  template <class Map>
  static int64_t KeyOf(const Map& map, int owner, int n = 0) {
    int64_t key = 0;
    while (map.Owner(key) != owner || n-- > 0) ++key;
    return key;
  }

  // Lets time pass, inside garray.
  void ServeFor(std::chrono::milliseconds time) const {
    for (const auto end = std::chrono::steady_clock::now() + time;
         std::chrono::steady_clock::now() < end;) {
      team().Progress();
      std::this_thread::yield();
    }
  }
};

}  // namespace garray::test

#define ON_SERVED_LAYOUTS(Suite)                                       \
  INSTANTIATE_TEST_SUITE_P(RanksPerNode, Suite, testing::Values(1, 2), \
                           testing::PrintToStringParamName())

#endif  // TESTS_SERVED_FIXTURE_H_
