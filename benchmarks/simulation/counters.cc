#include "benchmarks/simulation/counters.h"

#include <malloc.h>
#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

garray::bench::Counters& garray::bench::OwnCounters() {
  static constinit Counters counters;
  return counters;
}

void* operator new(size_t size) {
  void* memory = std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  garray::bench::Counters& own = garray::bench::OwnCounters();
  own.heap_bytes += static_cast<int64_t>(malloc_usable_size(memory));
  own.peak_heap_bytes = std::max(own.peak_heap_bytes, own.heap_bytes);
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  garray::bench::OwnCounters().heap_bytes -= static_cast<int64_t>(malloc_usable_size(memory));
  std::free(memory);
}
void operator delete(void* memory, size_t /*size*/) noexcept { operator delete(memory); }
void* operator new[](size_t size) { return operator new(size); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, size_t /*size*/) noexcept { operator delete(memory); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define COUNT(counter, name, parameters, arguments) \
  int name parameters {                             \
    ++garray::bench::OwnCounters().counter;         \
    return P##name arguments;                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

using Type = MPI_Datatype;

// clang-format off
COUNT(messages, MPI_Isend, (const void* a, int b, Type c, int d, int e, MPI_Comm f, MPI_Request* g), (a, b, c, d, e, f, g))
COUNT(messages, MPI_Issend, (const void* a, int b, Type c, int d, int e, MPI_Comm f, MPI_Request* g), (a, b, c, d, e, f, g))
COUNT(messages, MPI_Put, (const void* a, int b, Type c, int d, MPI_Aint e, int f, Type g, MPI_Win h), (a, b, c, d, e, f, g, h))
COUNT(messages, MPI_Get, (void* a, int b, Type c, int d, MPI_Aint e, int f, Type g, MPI_Win h), (a, b, c, d, e, f, g, h))
COUNT(messages, MPI_Accumulate, (const void* a, int b, Type c, int d, MPI_Aint e, int f, Type g, MPI_Op h, MPI_Win i), (a, b, c, d, e, f, g, h, i))
COUNT(messages, MPI_Fetch_and_op, (const void* a, void* b, Type c, int d, MPI_Aint e, MPI_Op f, MPI_Win g), (a, b, c, d, e, f, g))
COUNT(flushes, MPI_Win_flush, (int a, MPI_Win b), (a, b))
COUNT(collectives, MPI_Ibarrier, (MPI_Comm a, MPI_Request* b), (a, b))
COUNT(collectives, MPI_Barrier, (MPI_Comm a), (a))
COUNT(collectives, MPI_Allreduce, (const void* a, void* b, int c, Type d, MPI_Op e, MPI_Comm f), (a, b, c, d, e, f))
COUNT(collectives, MPI_Allgather, (const void* a, int b, Type c, void* d, int e, Type f, MPI_Comm g), (a, b, c, d, e, f, g))
COUNT(collectives, MPI_Allgatherv, (const void* a, int b, Type c, void* d, const int* e, const int* f, Type g, MPI_Comm h), (a, b, c, d, e, f, g, h))
COUNT(collectives, MPI_Comm_dup, (MPI_Comm a, MPI_Comm* b), (a, b))
COUNT(collectives, MPI_Win_create, (void* a, MPI_Aint b, int c, MPI_Info d, MPI_Comm e, MPI_Win* f), (a, b, c, d, e, f))
// clang-format on

int MPI_Win_flush_all(MPI_Win window) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  garray::bench::OwnCounters().flushes += ranks;
  return PMPI_Win_flush_all(window);
}
