#ifndef GARRAY_REMOTE_REMOTE_FUNCTION_H_
#define GARRAY_REMOTE_REMOTE_FUNCTION_H_

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/handle.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/field.h"
#include "garray/remote/internal/function_core.h"
#include "garray/remote/internal/typed_function.h"
#include "garray/rma/request.h"
#include "garray/team/team.h"

namespace garray {

// The same on every rank.
struct FunctionOptions {
  std::string name = {};  // For messages.
};

template <class Signature>
class RemoteFunction;

// A function that any rank of a team runs on any other. docs/remote-calls.md is its manual.
//
//   GARRAY_ASSIGN_OR_RETURN(auto degree, garray::RemoteFunction<int64_t(int64_t)>::Create(
//                                            team, [&](int64_t vertex) { return degrees[vertex];
//                                            }));
//   GARRAY_ASSIGN_OR_RETURN(const int64_t d, degree.Call(Owner(v), v));
//
// Each argument and any result is trivially copyable, a std::pair of such types, or std::string for
// any bytes. The arguments together, and the result, each take at most MaxMessageBytes.
//
// The function runs where its rank answers requests, on either transport: inside garray's calls, or
// on the standby or the progress thread. It runs under the MpiLock, so one at a time; hold that
// lock while you use data that it may touch. It makes no call that needs another rank to answer.
// One rank's calls to another run in their order.
//
// The destructor completes this rank's calls. Calls to this rank then fail, so Sync first.
template <class Result, class... Arguments>
class RemoteFunction<Result(Arguments...)> {
  using Typed = internal::TypedFunction<Result, Arguments...>;

 public:
  // absl::StatusOr<Result>, or absl::Status if that is void. An error that the function returns
  // comes back with its code, and an exception as Internal. A rank outside the team is OutOfRange.
  using Reply = internal::CallResult<Result>;

  // Collective. `function` takes the arguments, a string as std::string_view, and returns a Result
  // or a Reply. Each rank passes its own, and it may be called before this returns.
  template <std::invocable<const internal::ViewOf<Arguments>&...> Function>
  static absl::StatusOr<RemoteFunction> Create(const Team& team, Function function,
                                               const FunctionOptions& options = {}) {
    const auto body = [kept = std::make_shared<Function>(std::move(function))](
                          std::string_view arguments, internal::Invocation& call) {
      Typed::Run(call, [&] { return std::apply(*kept, Typed::Unpack(arguments)); });
      return true;
    };
    GARRAY_ASSIGN_OR_RETURN(
        auto core, internal::FunctionCore::Create(team, Typed::SpecFor(options.name), body));
    return RemoteFunction(std::move(core));
  }

  const Team& team() const { return core_->label().team(); }

  // Runs it on `rank`, which may be this one, and waits for the result.
  Reply Call(int rank, const internal::ViewOf<Arguments>&... arguments) const {
    return Typed::Call(*core_, rank, arguments...);
  }

  // Copies the arguments and returns. `*reply` is set once `request` has been waited for, or after
  // the next Sync.
  void CallAsync(int rank, const internal::ViewOf<Arguments>&... arguments, Reply* reply,
                 Request* request = nullptr) const {
    Typed::Start(*core_, rank, reply, request, /*more=*/false, arguments...);
  }

  // A call for each of `ranks`, with a list for each argument, in a few messages for each rank.
  // Returns the first error among the `replies`, or InvalidArgument, with no call made, if the
  // lists differ in length.
  absl::Status CallEach(internal::List<const int> ranks, internal::ListOf<Arguments>... arguments,
                        internal::List<Reply> replies) const {
    return Typed::CallEach(
        *core_, std::ssize(ranks), [ranks](int64_t i) { return ranks[i]; }, replies, arguments...);
  }

 private:
  explicit RemoteFunction(std::unique_ptr<internal::FunctionCore> core) : core_(std::move(core)) {}

  internal::Handle<std::unique_ptr<internal::FunctionCore>> core_;
};

}  // namespace garray

#endif  // GARRAY_REMOTE_REMOTE_FUNCTION_H_
