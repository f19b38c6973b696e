#ifndef GARRAY_ALGORITHMS_INTERNAL_FLAGS_H_
#define GARRAY_ALGORITHMS_INTERNAL_FLAGS_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/scratch.h"

namespace garray::internal {

// A copy of a stretch of a mask.
class Flags {
 public:
  // Collective, in an algorithm that has begun. Each rank reads `count` from number `first` on.
  absl::Status Read(absl::string_view operation, const Operand& mask, int64_t first, int64_t count);

  bool operator[](int64_t i) const { return bytes_.data()[i] != std::byte{0}; }
  // How many are set.
  int64_t count() const { return count_; }

 private:
  Scratch bytes_;
  int64_t count_ = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_FLAGS_H_
