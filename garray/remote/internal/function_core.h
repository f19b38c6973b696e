#ifndef GARRAY_REMOTE_INTERNAL_FUNCTION_CORE_H_
#define GARRAY_REMOTE_INTERNAL_FUNCTION_CORE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/rma/request.h"
#include "garray/team/internal/label.h"
#include "garray/team/team.h"

namespace garray::internal {

class Watch;

// One call, where it runs.
struct Invocation {
  absl::Status status;
  std::string result;
  // If the body sets it, the call is not over until this returns true. It is tried at each poll.
  absl::AnyInvocable<bool(Invocation&)> finish;
};

// The untyped body of a remote function. Any thread may call it.
//
// Calls are requests of the served transport, whichever transport the team has. The calls of one
// rank to another are numbered, and each is parked until the one before is over.
class FunctionCore {
 public:
  // Runs a call under the MpiLock and returns true, or does nothing and returns false, to be tried
  // again. It may throw.
  using Body = std::function<bool(std::string_view arguments, Invocation& call)>;
  // Takes a call's result, under the MpiLock and on any thread. It may throw std::bad_alloc, and is
  // then given that error.
  using Sink = absl::AnyInvocable<void(const absl::Status& status, std::string_view result)>;

  struct Spec {
    std::string name;
    std::string signature;  // For the ranks to agree on.
    int64_t result_bytes;   // As a rule.
    absl::Status own = {};
  };

  // Collective.
  static absl::StatusOr<std::unique_ptr<FunctionCore>> Create(const Team& team, const Spec& spec,
                                                              Body body);
  FunctionCore(const FunctionCore&) = delete;
  FunctionCore& operator=(const FunctionCore&) = delete;
  // Completes this rank's calls. Those that come later get an error.
  ~FunctionCore();

  const Label& label() const { return label_; }

  // Starts a call. `sink` gets every error too. With `more`, it is not sent until one without, or a
  // wait for it.
  void Start(int rank, std::string_view arguments, Sink sink, Request* request, bool more) const;

 private:
  class Calls;

  FunctionCore(Label label, std::shared_ptr<Calls> calls);

  Label label_;
  std::shared_ptr<Calls> calls_;
  std::shared_ptr<const Watch> watch_;
};

}  // namespace garray::internal

#endif  // GARRAY_REMOTE_INTERNAL_FUNCTION_CORE_H_
