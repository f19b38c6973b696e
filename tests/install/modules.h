// What the two modules that host.c loads offer each other.
#ifndef TESTS_INSTALL_MODULES_H_
#define TESTS_INSTALL_MODULES_H_

#include <cstdint>

#include "absl/status/status.h"
#include "garray/array/array.h"
#include "garray/containers/hash_map.h"

struct Made {
  garray::Array<int64_t> counts;
  garray::HashMap<int64_t, int64_t> squares;
  void (*take_mpi_lock)();  // Takes it in the maker's code, and drops it.
  absl::Status outcome;     // Set by the user.
};

extern "C" {

// Collective. Adds 1 to counts[0], and stores the square of its rank.
[[gnu::visibility("default")]] void Use(Made& made);

// Runs garray, makes the objects, and checks what `use` does to them. Returns an exit code.
[[gnu::visibility("default")]] int Make(int argc, char** argv, decltype(Use)* use);
}

#endif  // TESTS_INSTALL_MODULES_H_
