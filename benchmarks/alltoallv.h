// The baseline `alltoallv`: gathers and scatter-adds as an MPI programmer writes them by hand.
#ifndef GARRAY_BENCHMARKS_ALLTOALLV_H_
#define GARRAY_BENCHMARKS_ALLTOALLV_H_

#include <mpi.h>

#include <array>
#include <cstdint>
#include <span>

#include "benchmarks/harness.h"
#include "benchmarks/huge_pages.h"

namespace garray::bench {

// An array in blocks of kPerRank elements. A call sorts 32-bit offsets into a bucket for each
// owner, trades the buckets with MPI_Alltoallv, and applies them with prefetching. Each bucket has
// room for a whole list, so one pass fills them, and a rank's own is not copied. All memory is in
// huge pages, and is reused. Indices are not checked.
class AlltoallvArray {
 public:
  static constexpr int64_t kPerRank = 1 << 22;

  enum class Prefetch : uint8_t {
    kTuned,  // As garray does: 192 elements ahead, into the outer caches.
    kUsual,  // A plain __builtin_prefetch, 32 elements ahead.
  };

  // No rank's list is longer than `longest_list`.
  AlltoallvArray(const Job& job, int longest_list);

  int64_t* own_block() { return block_.data(); }

  // Collective.
  void Gather(std::span<const int64_t> indices, std::span<int64_t> results, Prefetch prefetch);
  void ScatterAdd(std::span<const int64_t> indices, std::span<const int64_t> values,
                  Prefetch prefetch);

 private:
  struct [[gnu::packed]] Update {
    uint32_t offset;
    int64_t value;
  };
  using Counts = std::array<int, kRanks>;

  // A bucket for each rank.
  template <class T>
  struct Buckets {
    explicit Buckets(int room_each) : room(room_each), items(int64_t{room} * kRanks) {}
    T* of(int rank) { return items.data() + (int64_t{rank} * room); }

    int room;
    HugeVector<T> items;
  };

  Counts TradeCounts(const Counts& sent) const;
  // Of all buckets but this rank's own.
  template <class T>
  void Trade(Buckets<T>& out, const Counts& sent, Buckets<T>& in, const Counts& received) const;

  MPI_Comm comm_;
  int rank_;
  HugeVector<int64_t> block_;
  Buckets<uint32_t> positions_;
  Buckets<uint32_t> offsets_out_;
  Buckets<uint32_t> offsets_in_;
  Buckets<int64_t> values_out_;
  Buckets<int64_t> values_in_;
  Buckets<Update> updates_out_;
  Buckets<Update> updates_in_;
};

}  // namespace garray::bench

#endif  // GARRAY_BENCHMARKS_ALLTOALLV_H_
