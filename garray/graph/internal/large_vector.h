#ifndef GARRAY_GRAPH_INTERNAL_LARGE_VECTOR_H_
#define GARRAY_GRAPH_INTERNAL_LARGE_VECTOR_H_

#include <cstddef>
#include <new>
#include <vector>

namespace garray::graph_internal {

// Large amounts come straight from the system, in huge pages, and go straight back.
void* AllocateLarge(size_t bytes);
void FreeLarge(void* memory, size_t bytes);

// NOLINTBEGIN(google-explicit-constructor): the standard library sets the form.
template <class T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <class Other>
  LargeAllocator(const LargeAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(AllocateLarge(count * sizeof(T))); }
  void deallocate(T* memory, size_t count) { FreeLarge(memory, count * sizeof(T)); }
  template <class Element>
  void construct(Element* at) {
    ::new (at) Element;
  }

  friend bool operator==(LargeAllocator, LargeAllocator) { return true; }
};
// NOLINTEND(google-explicit-constructor)

// A vector for random access. Elements that are given no value are left unset.
template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_LARGE_VECTOR_H_
