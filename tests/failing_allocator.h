// Linking this replaces operator new with one that a test can make fail.
#ifndef TESTS_FAILING_ALLOCATOR_H_
#define TESTS_FAILING_ALLOCATOR_H_

#include <cstddef>
#include <cstdint>
#include <limits>

namespace garray::test {

// Which of a thread's allocations fail. By default none does.
struct Shortage {
  size_t least_bytes = std::numeric_limits<size_t>::max();  // Smaller ones are not counted.
  bool spares_arrays = false;                               // Nor are those of `new T[n]`.
  bool (*spares)() = [] { return false; };                  // Nor any while this returns true.
  int64_t allowed = 0;                                      // So many succeed first.
  bool once = false;                                        // Those after the first failure do too.

  bool has_struck = false;
};

inline constinit thread_local Shortage shortage;

}  // namespace garray::test

#endif  // TESTS_FAILING_ALLOCATOR_H_
