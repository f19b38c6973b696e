#include "tests/failing_allocator.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

// NOLINTBEGIN(*-no-malloc): these are the allocator.
void* Allocate(size_t bytes, bool array) {
  garray::test::Shortage& plan = garray::test::shortage;
  const bool counted =
      bytes >= plan.least_bytes && !(array && plan.spares_arrays) && !plan.spares();
  if (counted && !(plan.once && plan.has_struck) && plan.allowed-- <= 0) {
    plan.has_struck = true;
    return nullptr;
  }
  return std::malloc(std::max<size_t>(bytes, 1));
}

void* OrThrow(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

// Every form is here, since a sanitizer's own do not call one another.
void* operator new(size_t bytes) { return OrThrow(Allocate(bytes, false)); }
void* operator new[](size_t bytes) { return OrThrow(Allocate(bytes, true)); }
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return Allocate(bytes, false);
}
void* operator new[](size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return Allocate(bytes, true);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
// NOLINTEND(*-no-malloc)
