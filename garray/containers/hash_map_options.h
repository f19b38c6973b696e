#ifndef GARRAY_CONTAINERS_HASH_MAP_OPTIONS_H_
#define GARRAY_CONTAINERS_HASH_MAP_OPTIONS_H_

#include <cstdint>
#include <string>

namespace garray {

// The same on every rank.
struct HashMapOptions {
  std::string name = {};  // For messages.

  // Room for one-sided writes, as in Reserve. Collective writes make their own.
  int64_t capacity = 1024;
  int64_t string_bytes = 64;

  // One-sided writes make their own room too: each owner's table grows by itself. Across nodes that
  // takes the served transport.
  bool grows = false;
};

}  // namespace garray

#endif  // GARRAY_CONTAINERS_HASH_MAP_OPTIONS_H_
