// How Python calls the library: without the GIL, one thread at a time, and with errors raised.
#ifndef PYTHON_BINDING_CALLS_H_
#define PYTHON_BINDING_CALLS_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <tuple>
#include <type_traits>
#include <utility>

#include "garray/base/internal/caller.h"
#include "garray/garray.h"
#include "python/binding/nanobind.h"

namespace garray::python {

// Raises the exception that garray._errors has for `error`.
[[noreturn]] void Raise(const absl::Status& error);

// Returns the value, or raises the error.
template <class T>
T ValueOf(absl::StatusOr<T> result) {
  if (!result.ok()) Raise(result.status());
  return *std::move(result);
}

// Lets threads call at once, since some team has TeamOptions::threads.
void AllowThreads();

// From now on, long waits of this thread run Python's signal handlers.
void WatchSignals(uint64_t main_thread);
// For the end of the program: raises SystemExit in other threads' calls, now and later, and waits
// until they are out. Python would kill such a thread in the middle of C++ code.
void StopOtherThreads();
bool IsStoppedThread();
// Whether a handler has raised in a wait, after which this rank has left all its teams.
bool WasInterrupted();

using Turns = std::recursive_timed_mutex;

// The scope of a call that may wait. It begins with the GIL, and lets go of it meanwhile.
class CallScope {
 public:
  // A destructor cannot raise, so its scope ignores signals.
  enum class Signals : uint8_t { kWatched, kIgnored };

  explicit CallScope(Signals signals);
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope();

  // False if it was interrupted while another thread had the turn.
  bool may_call() const { return may_call_; }

 private:
  PyThreadState* python_;
  std::unique_lock<Turns> turn_;
  bool watched_before_;
  bool may_call_ = true;
};

// The turn to make a call that cannot wait, with the GIL held. It is empty if another thread has
// it, or if no call may be made.
std::unique_lock<Turns> TryTurn();

// Before and after a CallScope. They raise if no call may be made, or if a signal's handler did.
void BeginCall();
void EndCall(bool began);

// Calls `body`, which uses no Python object. Returns the value of its StatusOr, or raises its
// error.
template <class Body>
auto Call(Body body) {
  BeginCall();
  bool began = false;
  auto result = [&]() -> decltype(body()) {
    const CallScope scope(CallScope::Signals::kWatched);
    began = scope.may_call();
    if (!began) return absl::CancelledError();
    return body();
  }();
  EndCall(began);
  if constexpr (std::is_same_v<decltype(result), absl::Status>) {
    if (!result.ok()) Raise(result);
  } else {
    return ValueOf(std::move(result));
  }
}

// In a team of checked mode, the line of the program that is being run.
internal::Caller CallerIn(const Team& team);

// One of the library's objects inside a Python object. The garbage collector may destroy it at any
// time and on any thread, and that may wait for its operations.
template <class T>
class Held {
 public:
  explicit Held(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Held(Held&&) noexcept = default;
  ~Held() {
    if (IsStoppedThread()) std::ignore = value_.release();
    if (value_ == nullptr) return;
    const CallScope scope(CallScope::Signals::kIgnored);
    value_.reset();
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_.get(); }

 private:
  std::unique_ptr<T> value_;
};

// Call, for a `body` that makes such an object.
template <class Body>
auto Make(Body body) {
  return Held(Call(body));
}

// A member function that returns a status, as a method of its Held class.
template <class T, class Result, class... Arguments>
auto Method(Result (T::*function)(Arguments...)) {
  return [function](Held<T>& self, Arguments... arguments) {
    return Call([&] { return ((*self).*function)(arguments...); });
  };
}
template <class T, class Result, class... Arguments>
auto Method(Result (T::*function)(Arguments...) const) {
  return [function](const Held<T>& self, Arguments... arguments) {
    return Call([&] { return ((*self).*function)(arguments...); });
  };
}

}  // namespace garray::python

#endif  // PYTHON_BINDING_CALLS_H_
