#include "benchmarks/huge_pages.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <new>
#include <utility>

namespace garray::bench {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr int kCollapse = 25;  // MADV_COLLAPSE, from Linux 6.1; older C libraries lack the name.

size_t ToWholePages(size_t bytes) { return (bytes + kHugePage - 1) / kHugePage * kHugePage; }

void* SystemMap(void* address, size_t bytes, int protection, int flags, int file, off_t offset) {
  return reinterpret_cast<void*>(
      syscall(SYS_mmap, address, bytes, protection, flags, file, offset));
}

// The start of `bytes` of free addresses on a huge page's boundary, or null.
void* FindAlignedAddress(size_t bytes) {
  void* range =
      SystemMap(nullptr, bytes + kHugePage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (range == MAP_FAILED) return nullptr;
  munmap(range, bytes + kHugePage);
  return reinterpret_cast<void*>(ToWholePages(reinterpret_cast<uintptr_t>(range)));
}

}  // namespace

void MoveToHugePages(void* memory, size_t bytes) {
  const auto begin = reinterpret_cast<uintptr_t>(memory);
  bool declined = false;
  for (uintptr_t page = begin / kHugePage * kHugePage; page < begin + bytes; page += kHugePage) {
    madvise(reinterpret_cast<void*>(page), kHugePage, MADV_HUGEPAGE);
    // The kernel declines while a page is busy, and at the ends if they reach outside the mapping.
    bool moved = false;
    for (int tries = 0; tries < 5 && !moved; ++tries) {
      moved = madvise(reinterpret_cast<void*>(page), kHugePage, kCollapse) == 0;
    }
    declined |= !moved && page >= begin && page + kHugePage <= begin + bytes;
  }
  if (static bool warned = false; declined && !std::exchange(warned, true)) {
    std::cerr << "benchmark: the kernel left some of a baseline's memory in small pages\n";
  }
}

void* AllocateHuge(size_t bytes) {
  if (bytes < kHugePage / 2) return ::operator new(bytes);
  bytes = ToWholePages(bytes);
  void* memory = SystemMap(FindAlignedAddress(bytes), bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void FreeHuge(void* memory, size_t bytes) {
  if (bytes < kHugePage / 2) return ::operator delete(memory);
  munmap(memory, ToWholePages(bytes));
}

}  // namespace garray::bench

// Takes the place of the C library's function. Shared memory can be in huge pages only if it is
// mapped on their boundary, which an MPI does not ask for when it allocates a window.
extern "C" void* mmap(void* address, size_t bytes, int protection, int flags, int file,
                      off_t offset) noexcept {
  if (address == nullptr && (flags & MAP_SHARED) != 0 && bytes >= garray::bench::kHugePage) {
    address = garray::bench::FindAlignedAddress(bytes);
  }
  return garray::bench::SystemMap(address, bytes, protection, flags, file, offset);
}
