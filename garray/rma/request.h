#ifndef GARRAY_RMA_REQUEST_H_
#define GARRAY_RMA_REQUEST_H_

#include <cstdint>
#include <memory>

#include "absl/container/inlined_vector.h"

namespace garray {

namespace internal {
class Pending;
struct RequestAccess;
}  // namespace internal

// Tracks the async transfers that it is passed to, on any arrays, until they are done with their
// buffers: gets have arrived, and the values of puts and accumulates may be changed. Like a local
// flush, that does not make a write visible at its target. It can then be used again.
//
// One thread at a time uses it. Destroying it, or assigning to it, waits.
class Request {
 public:
  Request() = default;
  Request(Request&& other) noexcept { parts_.swap(other.parts_); }
  Request& operator=(Request&& other) noexcept {
    Wait();
    parts_.swap(other.parts_);
    return *this;
  }
  ~Request() { Wait(); }

  void Wait() {
    if (!parts_.empty()) WaitForParts();
  }

  // Returns whether Wait would return at once.
  [[nodiscard]] bool Test();

 private:
  friend struct internal::RequestAccess;

  struct Part {
    std::shared_ptr<internal::Pending> operations;
    uint64_t id;
  };

  void WaitForParts();

  absl::InlinedVector<Part, 1> parts_;
};

struct internal::RequestAccess {
  // The Pending::RequestId under which `request` tracks some of `operations`.
  static uint64_t IdFor(Request& request, std::shared_ptr<Pending> operations);
};

}  // namespace garray

#endif  // GARRAY_RMA_REQUEST_H_
