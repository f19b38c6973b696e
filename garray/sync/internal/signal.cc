#include "garray/sync/internal/signal.h"

#include <atomic>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/array/internal/element_access.h"
#include "garray/base/any_value.h"
#include "garray/base/op.h"
#include "garray/layout/box.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/remote_element.h"
#include "garray/rma/internal/served_network.h"
#include "garray/team/team.h"

namespace garray::internal {

absl::Status CheckSignal(const ArrayCore& signals, CoordSpan index, Op op) {
  absl::Status status =
      CheckElement(signals, index.data(), {.kind = Access::Kind::kAccumulate, .op = op});
  return status.ok() ? status : signals.Refuse(status);
}

absl::Status AwaitSignal(const ArrayCore& signals, CoordSpan index, void* element,
                         OnDeadlock on_deadlock, bool open_ended, absl::FunctionRef<void()> load,
                         absl::FunctionRef<bool()> ready) {
  load();
  if (ready()) {
    std::atomic_thread_fence(std::memory_order_acquire);
    return absl::OkStatus();
  }
  const auto [owner, offset] = signals.layout().Locate(index);
  const ServedNetwork* const served = signals.window().served();
  std::optional<RemoteElement> remote;
  if (served != nullptr && signals.window().Direct(owner) == nullptr) {
    remote.emplace(*served, owner, offset,
                   std::span(static_cast<std::byte*>(element), signals.type().size));
  }
  const auto poll = [&] {
    // Checked mode learns of an order between ranks from a load.
    if (!remote || (remote->Refresh() && signals.monitor() != nullptr)) load();
    return ready();
  };
  const auto explain = [&] {
    std::string detail = "element " + FormatIndex(index);
    if (signals.type().is_integer())
      detail += " is " + AnyValue(signals.type(), element).ToString();
    return WaitAccount{.call = "WaitUntil", .object = signals.label().subject(), .detail = detail};
  };
  absl::Status status = WaitFor({.explain = explain,
                                 .on_deadlock = on_deadlock,
                                 .team = &StateOf(signals.team()),
                                 .polls_memory = true,
                                 .flushes = true,
                                 .open_ended = open_ended,
                                 .interruptible = on_deadlock == OnDeadlock::kReturn},
                                poll);
  std::atomic_thread_fence(std::memory_order_acquire);
  return status;
}

}  // namespace garray::internal
