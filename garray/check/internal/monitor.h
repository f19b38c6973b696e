#ifndef GARRAY_CHECK_INTERNAL_MONITOR_H_
#define GARRAY_CHECK_INTERNAL_MONITOR_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "garray/base/internal/caller.h"
#include "garray/check/internal/use.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"
#include "garray/rma/request.h"
#include "garray/team/internal/label.h"

namespace garray::internal {

class AccessLog;
class HeldTransfers;

// Stands between an array and its window in a team that checks or counts. Any thread may call it.
class Monitor {
 public:
  // Every rank makes it alike. It borrows `window`.
  Monitor(const Label& label, std::shared_ptr<const Watch> watch, const Layout& layout,
          Window& window);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  const Watch& watch() const { return *watch_; }

  // From now on it only counts. For the library's own arrays, whose atomics promise no order.
  void StopChecking();

  // While it is `forbidden`, each of the program's one-sided calls is a mistake.
  void ForbidAccess(bool forbidden);

  struct Call {
    Caller caller;
    bool blocking = true;
    Request* request = nullptr;
    bool copy_values = false;
  };
  // Makes a transfer, or holds it back.
  void Run(const Access& access, std::span<const Patch> patches, const Call& call) const;

  // Calls `perform`, a blocking access to the elements that `runs` passes to its visitor.
  using Visit = absl::FunctionRef<void(int owner, int64_t offset, int64_t count)>;
  using Runs = absl::FunctionRef<void(Visit)>;
  void Observe(Use use, bool fetches, Caller caller, Runs runs,
               absl::FunctionRef<void()> perform) const;

  // Of the transfers held back for `rank`, or for all ranks.
  void Flush(std::optional<int> rank) const;
  void FlushLocal(std::optional<int> rank) const;

 private:
  bool Checks(Caller caller) const { return log_ != nullptr && caller.file() != nullptr; }
  // Needs the MpiLock.
  void NoteIfForbidden(Use use, Caller caller) const;
  bool Hold(const Access& access, std::span<const Patch> patches, const Call& call) const;

  std::shared_ptr<const Watch> watch_;
  Window& window_;
  int rank_;
  bool forbidden_ = false;  // Under the MpiLock.
  // Null unless it checks.
  std::shared_ptr<AccessLog> log_;
  std::shared_ptr<HeldTransfers> held_;  // Requests share it.
};

}  // namespace garray::internal

#endif  // GARRAY_CHECK_INTERNAL_MONITOR_H_
