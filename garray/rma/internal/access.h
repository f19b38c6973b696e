#ifndef GARRAY_RMA_INTERNAL_ACCESS_H_
#define GARRAY_RMA_INTERNAL_ACCESS_H_

#include <cstddef>
#include <cstdint>

#include "garray/base/op.h"

namespace garray::internal {

// What a transfer does to each element that it reaches. Both buffers have the same strides.
struct Access {
  enum class Kind : uint8_t {
    kPut,            // From `values`.
    kGet,            // Into `results`.
    kAccumulate,     // Atomic: `op` with `values`, each times `scale` if that is not null.
    kGetAccumulate,  // Atomic: into `results`, then `op` with `values` if that is not null.
  };

  Kind kind;
  const void* values = nullptr;
  void* results = nullptr;
  Op op = Op::kReplace;
  const void* scale = nullptr;

  // A put from `buffer`, or a get into it.
  static Access Copy(Kind kind, void* buffer) {
    return kind == Kind::kGet ? Access{kind, nullptr, buffer} : Access{kind, buffer};
  }

  // The same, with the buffers starting `bytes` later.
  Access Skipping(int64_t bytes) const {
    Access later = *this;
    if (values != nullptr) later.values = static_cast<const std::byte*>(values) + bytes;
    if (results != nullptr) later.results = static_cast<std::byte*>(results) + bytes;
    return later;
  }

  bool atomic() const { return kind == Kind::kAccumulate || kind == Kind::kGetAccumulate; }
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_ACCESS_H_
