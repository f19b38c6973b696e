#include "garray/graph/internal/large_vector.h"

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace garray::graph_internal {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kLeastLarge = kHugePage / 2;

// Linux aligns a mapping of whole huge pages, or else all but its two ends are in huge pages.
size_t WholePages(size_t bytes) { return (bytes + kHugePage - 1) / kHugePage * kHugePage; }

}  // namespace

void* AllocateLarge(size_t bytes) {
  if (bytes < kLeastLarge) return ::operator new(bytes);
  void* memory =
      mmap(nullptr, WholePages(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, WholePages(bytes), MADV_HUGEPAGE);
  return memory;
}

void FreeLarge(void* memory, size_t bytes) {
  if (bytes < kLeastLarge) return ::operator delete(memory);
  munmap(memory, WholePages(bytes));
}

}  // namespace garray::graph_internal
