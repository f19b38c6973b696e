// Between the types of a remote function and the bytes of its core.
#ifndef GARRAY_REMOTE_INTERNAL_TYPED_FUNCTION_H_
#define GARRAY_REMOTE_INTERNAL_TYPED_FUNCTION_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/records.h"
#include "garray/remote/internal/function_core.h"
#include "garray/rma/request.h"
#include "garray/team/internal/function_scope.h"

namespace garray::internal {

// What a call returns for a function that returns Result.
template <class Result>
using CallResult = std::conditional_t<std::is_void_v<Result>, absl::Status, absl::StatusOr<Result>>;

template <class Result, class... Arguments>
struct TypedFunction {
  static_assert(
      ((String<Arguments> || Portable<Arguments>) && ...) &&
          (std::is_void_v<Result> || String<Result> || Portable<Result>),
      "in a remote function's signature, each argument and any result is a std::string, or "
      "a trivially copyable type that is no pointer, reference or view, or a std::pair of "
      "such types");

  static FunctionCore::Spec SpecFor(const std::string& name) {
    FunctionCore::Spec spec = {name, "of (", 0};
    ((spec.signature += kElementType<Arguments>.ToString() + ","), ...);
    spec.signature += ")";
    if constexpr (!std::is_void_v<Result>) {
      spec.signature += " to " + kElementType<Result>.ToString();
      spec.result_bytes = String<Result> ? 64 : sizeof(Result);
    }
    return spec;
  }

  static std::tuple<ViewOf<Arguments>...> Unpack(std::string_view arguments) {
    [[maybe_unused]] const auto* at = reinterpret_cast<const std::byte*>(arguments.data());
    return {FromField<Arguments>(UnpackField(at, kElementType<Arguments>))...};
  }

  // Runs the program's `function`, and keeps what it returns or throws in `call`.
  template <class Function>
  static void Run(Invocation& call, Function function) {
    const FunctionScope scope;
    call.status = Catch([&]() -> absl::Status {
      if constexpr (std::is_void_v<decltype(function())>) {
        static_assert(std::is_void_v<Result>,
                      "the function returns nothing, but its signature has a result");
        function();
        return absl::OkStatus();
      } else if constexpr (std::is_void_v<Result>) {
        return function();
      } else {
        GARRAY_ASSIGN_OR_RETURN(const Result result, absl::StatusOr<Result>(function()));
        call.result = ToField(result);
        return absl::OkStatus();
      }
    });
  }

  static void Start(const FunctionCore& core, int rank, CallResult<Result>* result,
                    Request* request, bool more, const ViewOf<Arguments>&... arguments) {
    const auto sink = [result](const absl::Status& status, std::string_view bytes) {
      if constexpr (!std::is_void_v<Result>) {
        if (status.ok()) return void(*result = Result(FromField<Result>(bytes)));
      }
      *result = status;
    };
    const absl::Status memory = CatchOutOfMemory([&] {
      std::string packed;
      (AppendPacked(packed, ToField(arguments), kElementType<Arguments>), ...);
      core.Start(rank, packed, sink, request, more);
    });
    if (!memory.ok()) sink(core.label().Blame(memory), {});
  }

  static CallResult<Result> Call(const FunctionCore& core, int rank,
                                 const ViewOf<Arguments>&... arguments) {
    CallResult<Result> result;
    Request request;
    Start(core, rank, &result, &request, /*more=*/false, arguments...);
    request.Wait();
    return result;
  }

  // Makes `count` calls, the i-th on `rank_of(i)`.
  template <class RankOf>
  static absl::Status CallEach(const FunctionCore& core, int64_t count, RankOf rank_of,
                               std::span<CallResult<Result>> results,
                               const ListOf<Arguments>&... lists) {
    for (const int64_t size : {std::ssize(results), lists.size()...}) {
      if (size == count) continue;
      return core.label().Blame(absl::InvalidArgumentError(
          absl::StrCat("the lists of ", count, " calls include one of ", size)));
    }
    Request request;
    for (int64_t i = 0; i < count; ++i) {
      Start(core, rank_of(i), &results[i], &request, /*more=*/true,
            FromField<Arguments>(lists.Get(i, kElementType<Arguments>))...);
    }
    request.Wait();
    for (const CallResult<Result>& result : results) {
      if (result.ok()) continue;
      if constexpr (std::is_void_v<Result>) {
        return result;
      } else {
        return result.status();
      }
    }
    return absl::OkStatus();
  }
};

}  // namespace garray::internal

#endif  // GARRAY_REMOTE_INTERNAL_TYPED_FUNCTION_H_
