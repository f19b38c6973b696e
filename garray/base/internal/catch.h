#ifndef GARRAY_BASE_INTERNAL_CATCH_H_
#define GARRAY_BASE_INTERNAL_CATCH_H_

#include <exception>
#include <new>
#include <string>

#include "absl/status/status.h"

namespace garray::internal {

// Calls the program's code, or allocates, where other ranks depend on this one, and turns an
// exception into a status that they can be told.
template <class Body>
absl::Status Catch(Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& exception) {
    return absl::InternalError(std::string("uncaught exception: ") + exception.what());
  } catch (...) {
    return absl::InternalError("uncaught exception of an unknown type");
  }
}

// Calls `body`, and returns ResourceExhausted if it runs out of memory. Other exceptions pass.
template <class Body>
absl::Status CatchOutOfMemory(Body body) {
  try {
    body();
    return absl::OkStatus();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  }
}

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_CATCH_H_
