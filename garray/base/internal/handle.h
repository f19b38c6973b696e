#ifndef GARRAY_BASE_INTERNAL_HANDLE_H_
#define GARRAY_BASE_INTERNAL_HANDLE_H_

#include <utility>

#include "garray/base/internal/log.h"

namespace garray::internal {

// The smart pointer from a public object to its body. Following it after a move ends the job with a
// message.
template <class Pointer>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Pointer pointer) : pointer_(std::move(pointer)) {}

  explicit operator bool() const { return pointer_ != nullptr; }

  [[gnu::always_inline]] const Pointer& pointer() const {
    if (pointer_ == nullptr) [[unlikely]] {
      Fatal("a team, an array or another garray object was used after it was moved from");
    }
    return pointer_;
  }
  [[gnu::always_inline]] auto& operator*() const { return *pointer(); }
  [[gnu::always_inline]] auto* operator->() const { return pointer().get(); }

 private:
  Pointer pointer_;
};

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_HANDLE_H_
