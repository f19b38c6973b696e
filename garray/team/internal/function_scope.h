// When the program's remote functions may run, and what they may do. They run where requests are
// answered, which may be in the middle of any other call of garray's.
#ifndef GARRAY_TEAM_INTERNAL_FUNCTION_SCOPE_H_
#define GARRAY_TEAM_INTERNAL_FUNCTION_SCOPE_H_

#include <cstdint>

#include "absl/status/status.h"

namespace garray::internal {

// Marks for its life that this thread runs such a function.
class [[nodiscard]] FunctionScope {
 public:
  FunctionScope();
  FunctionScope(const FunctionScope&) = delete;
  FunctionScope& operator=(const FunctionScope&) = delete;
  ~FunctionScope();
};

// Returns FailedPrecondition inside one, for a call that needs an answer from another rank.
absl::Status CheckOutsideRemoteFunction();
// The same for a call that returns no status: it ends the job.
void ForbidInRemoteFunction();
bool InRemoteFunction();

// For its life, functions do not start, since they might want a lock that this thread holds.
class [[nodiscard]] DeferFunctions {
 public:
  // A lock that takes MPI calls to release must keep them off all threads, since a function holds
  // the MpiLock.
  enum class On : uint8_t { kThisThread, kAllThreads };

  explicit DeferFunctions(On on);
  DeferFunctions(const DeferFunctions&) = delete;
  DeferFunctions& operator=(const DeferFunctions&) = delete;
  ~DeferFunctions();

  // A lease that this process has granted defers them too: it could not be ended while one waited.
  static void CountLeases(int change);
  static bool Any();

 private:
  On on_;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_FUNCTION_SCOPE_H_
