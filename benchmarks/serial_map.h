// The baseline `serial` of the group `map`.
#ifndef GARRAY_BENCHMARKS_SERIAL_MAP_H_
#define GARRAY_BENCHMARKS_SERIAL_MAP_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "benchmarks/huge_pages.h"

namespace garray::bench {

// Takes the bytes of long strings from huge pages, one after another, until Release frees them all.
template <class T>
struct StringAllocator {
  using value_type = T;

  static void Release() { Arena().release(); }

  T* allocate(size_t count) { return static_cast<T*>(Arena().allocate(count * sizeof(T), 8)); }
  void deallocate(T* /*memory*/, size_t /*count*/) {}

  friend bool operator==(StringAllocator, StringAllocator) { return true; }

 private:
  static std::pmr::monotonic_buffer_resource& Arena() {
    constexpr size_t kBytes = 64 << 20;  // Beyond which it goes on in ordinary memory.
    static auto* const arena =
        new std::pmr::monotonic_buffer_resource(AllocateHuge(kBytes), kBytes);
    return *arena;
  }
};

struct StringViewHash : absl::Hash<std::string_view> {
  using is_transparent = void;
};

// An absl::flat_hash_map from K, a number or std::string, that lies in huge pages.
template <class K>
using SerialMap = std::conditional_t<
    std::same_as<K, std::string>,
    absl::flat_hash_map<std::basic_string<char, std::char_traits<char>, StringAllocator<char>>,
                        uint64_t, StringViewHash, std::equal_to<>, HugeAllocator<std::byte>>,
    absl::flat_hash_map<K, uint64_t, absl::Hash<K>, std::equal_to<K>, HugeAllocator<std::byte>>>;

// The form in which a SerialMap takes a key.
inline uint64_t SerialKey(uint64_t key) { return key; }
inline std::string_view SerialKey(const std::string& key) { return key; }

// Calls `visit(position, key)` for each of `keys`, whose places in `map` it prefetches. Unless the
// prefetch is inlined, the compiler drops it as a call with no effect.
template <class K, class Visit>
[[gnu::flatten]] void ForEachPrefetched(const SerialMap<K>& map, std::span<const K> keys,
                                        Visit visit) {
  constexpr size_t kAhead = 16;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i + kAhead < keys.size()) map.prefetch(SerialKey(keys[i + kAhead]));
    visit(i, SerialKey(keys[i]));
  }
}

}  // namespace garray::bench

#endif  // GARRAY_BENCHMARKS_SERIAL_MAP_H_
