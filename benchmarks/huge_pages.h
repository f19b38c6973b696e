// Huge pages for the baselines, since garray keeps its own memory in them.
#ifndef GARRAY_BENCHMARKS_HUGE_PAGES_H_
#define GARRAY_BENCHMARKS_HUGE_PAGES_H_

#include <cstddef>
#include <new>
#include <vector>

namespace garray::bench {

// Moves memory that another library has allocated, private or shared, into huge pages. Every page
// of it has been touched. Warns once if the kernel declines.
void MoveToHugePages(void* memory, size_t bytes);

// As operator new and delete, but large amounts are in huge pages.
void* AllocateHuge(size_t bytes);
void FreeHuge(void* memory, size_t bytes);

// NOLINTBEGIN(google-explicit-constructor): the standard library sets the form.
template <class T>
struct HugeAllocator {
  using value_type = T;

  HugeAllocator() = default;
  template <class Other>
  HugeAllocator(const HugeAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(AllocateHuge(count * sizeof(T))); }
  void deallocate(T* memory, size_t count) { FreeHuge(memory, count * sizeof(T)); }
  template <class Element>
  void construct(Element* at) {
    ::new (at) Element;
  }

  friend bool operator==(HugeAllocator, HugeAllocator) { return true; }
};
// NOLINTEND(google-explicit-constructor)

// Elements that are given no value are left unset.
template <class T>
using HugeVector = std::vector<T, HugeAllocator<T>>;

}  // namespace garray::bench

#endif  // GARRAY_BENCHMARKS_HUGE_PAGES_H_
