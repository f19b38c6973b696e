// Early returns for functions that return absl::Status or absl::StatusOr.
#ifndef GARRAY_BASE_STATUS_MACROS_H_
#define GARRAY_BASE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Returns the status of the expression from the calling function unless it is OK.
#define GARRAY_RETURN_IF_ERROR(...)                                        \
  do {                                                                     \
    if (absl::Status garray_status = (__VA_ARGS__); !garray_status.ok()) { \
      return garray_status;                                                \
    }                                                                      \
  } while (false)

// Moves the value of an absl::StatusOr expression into `target`, or returns its error:
//
//   GARRAY_ASSIGN_OR_RETURN(auto grid, Array<double, 2>::Create(team, {64, 64}));
#define GARRAY_ASSIGN_OR_RETURN(target, ...) \
  GARRAY_INTERNAL_ASSIGN(GARRAY_INTERNAL_JOIN(garray_result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define GARRAY_INTERNAL_ASSIGN(result, target, ...)    \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define GARRAY_INTERNAL_JOIN(a, b) GARRAY_INTERNAL_PASTE(a, b)
#define GARRAY_INTERNAL_PASTE(a, b) a##b

#endif  // GARRAY_BASE_STATUS_MACROS_H_
