#include "garray/team/internal/function_scope.h"

#include <atomic>

#include "absl/status/status.h"
#include "garray/base/internal/log.h"
#include "garray/team/internal/responder.h"

namespace garray::internal {
namespace {

constinit thread_local bool in_function = false;
constinit thread_local int deferrals_of_thread = 0;
constinit std::atomic<int> deferrals_of_process = 0;

}  // namespace

FunctionScope::FunctionScope() { in_function = true; }

FunctionScope::~FunctionScope() { in_function = false; }

bool InRemoteFunction() { return in_function; }

absl::Status CheckOutsideRemoteFunction() {
  if (!in_function) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "a remote function made a call that waits for another rank: have its caller make that");
}

void ForbidInRemoteFunction() {
  if (in_function) Fatal(CheckOutsideRemoteFunction().message());
}

DeferFunctions::DeferFunctions(On on) : on_(on) {
  on == On::kThisThread ? ++deferrals_of_thread : ++deferrals_of_process;
}

DeferFunctions::~DeferFunctions() {
  if (on_ == On::kThisThread) {
    --deferrals_of_thread;
  } else if (--deferrals_of_process == 0) {
    ServeRequests();  // In a loop of such calls there is no other chance.
  }
}

void DeferFunctions::CountLeases(int change) { deferrals_of_process += change; }

bool DeferFunctions::Any() { return deferrals_of_thread > 0 || deferrals_of_process > 0; }

}  // namespace garray::internal
