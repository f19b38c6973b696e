// Helpers for ranges of memory.
#ifndef GARRAY_BASE_INTERNAL_MEMORY_H_
#define GARRAY_BASE_INTERNAL_MEMORY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>

namespace garray::internal {

inline constexpr int64_t kCacheLine = 64;

constexpr int64_t DivideUp(int64_t value, int64_t divisor) {
  return (value / divisor) + (value % divisor > 0 ? 1 : 0);
}

constexpr int64_t RoundUp(int64_t value, int64_t multiple) {
  return DivideUp(value, multiple) * multiple;
}

inline bool Overlap(const void* a, int64_t a_bytes, const void* b, int64_t b_bytes) {
  const auto x = reinterpret_cast<intptr_t>(a);
  const auto y = reinterpret_cast<intptr_t>(b);
  return a_bytes > 0 && b_bytes > 0 && x < y + b_bytes && y < x + a_bytes;
}

// Returns the end of the copy. GCC 12's std::ranges::copy would move a span's bytes one at a time.
inline std::byte* CopyBytes(std::span<const std::byte> bytes, void* to) {
  return std::copy_n(bytes.data(), bytes.size(), static_cast<std::byte*>(to));
}

// Unlike the compiler's own hint, this is never dropped as a call or a loop with no effect.
[[gnu::always_inline]] inline void PrefetchToRead(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// The same into the outer caches only, which can await more lines at once.
[[gnu::always_inline]] inline void PrefetchFar(const void* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");
}

// Fetches a cache line for writing. The compiler's hint reads it only, unless it may assume more
// than plain x86-64, and another core's copy then has to be called in a second time.
[[gnu::always_inline]] inline void PrefetchToWrite(const void* address) {
#ifdef __x86_64__
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

// Calls `body` with `size`, as a compile-time constant if it is a common one, so that a memcpy of
// that size is one load and one store.
template <class Body>
void WithSize(int64_t size, Body body) {
  if (size == 8) return body(std::integral_constant<int64_t, 8>());
  if (size == 4) return body(std::integral_constant<int64_t, 4>());
  if (size == 16) return body(std::integral_constant<int64_t, 16>());
  return body(size);
}

// For example "12.0 GiB".
std::string FormatBytes(int64_t bytes);

// The RAM that this process can still take: the least that the machine and its control groups,
// which batch systems and containers set, allow.
int64_t AvailableRam();
// The address space that `ulimit -v` leaves it.
int64_t AvailableAddresses();
// The longest file that `ulimit -f` lets it write. Past that it would die of SIGXFSZ.
int64_t FileSizeLimit();
// The room in /dev/shm, or that RAM if /dev/shm has no limit.
int64_t AvailableSharedMemory();

// Of the host that has this memory.
std::string HostName();

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_MEMORY_H_
