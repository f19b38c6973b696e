#ifndef GARRAY_RMA_INTERNAL_STAGED_GETS_H_
#define GARRAY_RMA_INTERNAL_STAGED_GETS_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "garray/team/internal/pending.h"

namespace garray::internal {

// Gets in flight whose buffers have gaps, where MPI must not see those (see WindowFaults). Each
// arrives in one run of memory, and is copied to its buffer once it is known to be complete.
class StagedGets {
 public:
  struct Get {
    int rank;
    Pending::RequestId request_id;
    std::byte* results;
    int rows;
    int64_t row_bytes;
    int64_t stride;  // In bytes, between the rows of `results`.
  };

  // Returns where MPI is to put the rows.
  std::byte* Add(const Get& get) {
    gets_.push_back({get, std::make_unique_for_overwrite<std::byte[]>(get.rows * get.row_bytes)});
    return gets_.back().rows.get();
  }

  // Copies out, and forgets, each get for which `is_complete(get)`.
  template <class Predicate>
  void Deliver(Predicate is_complete) {
    std::erase_if(gets_, [&](const Staged& staged) {
      const Get& get = staged.get;
      if (!is_complete(get)) return false;
      for (int64_t row = 0; row < get.rows; ++row) {
        std::memcpy(get.results + (row * get.stride), &staged.rows[row * get.row_bytes],
                    get.row_bytes);
      }
      return true;
    });
  }

 private:
  struct Staged {
    Get get;
    std::unique_ptr<std::byte[]> rows;
  };

  std::vector<Staged> gets_;
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_STAGED_GETS_H_
