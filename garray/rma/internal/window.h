#ifndef GARRAY_RMA_INTERNAL_WINDOW_H_
#define GARRAY_RMA_INTERNAL_WINDOW_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/stripe_locks.h"
#include "garray/rma/request.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/read_pacer.h"
#include "garray/team/internal/resource.h"
#include "garray/team/internal/segment.h"

namespace garray::internal {

class IncomingRequest;
class Network;
class RmaNetwork;
class ServedNetwork;

// A block of elements on each rank of a team, and the choice between the paths to them. Puts and
// gets within a node are copies, and atomics there use the stripe locks. But on the rma transport
// all atomics go through MPI, since the two mechanisms would lose each other's updates.
//
// Callers check ranks, offsets and operations first.
class Window final : public Resource {
 public:
  // On the served transport: the Handler of the requests that an object adds to a window's own. It
  // is called until the window is freed, which may be after this rank's object is destroyed.
  using Answer = std::function<bool(const Window& window, IncomingRequest& request)>;

  struct Spec {
    std::string subject;  // For messages, as in `array "grid"`.
    ElementType type;
    absl::FunctionRef<int64_t(int rank)> block_size;  // In elements; in bytes it fits in 62 bits.
    const void* fill = nullptr;                       // One element, or null for zeros.
    // The elements are numbered through the blocks in rank order, which opens own(). On one node,
    // lay the blocks end to end, and so open flat(), unless ranks would fight over cache lines.
    bool prefer_flat = false;
    Answer answer = {};
  };

  // Collective; the ranks have agreed on `spec`. The handle releases the window to the team, which
  // must outlive it.
  static absl::StatusOr<std::shared_ptr<Window>> Create(TeamState& team, const Spec& spec);

  // The same with `count` zeroed elements on each rank, for the object that has `label`.
  static absl::StatusOr<std::shared_ptr<Window>> Create(const Label& label, ElementType type,
                                                        int64_t count, Answer answer = {});
  // Collective: the `operation` that frees that object's `windows` now.
  static absl::Status FreeAll(const Label& label, std::initializer_list<Window*> windows,
                              absl::string_view operation);

  // One that was never open, so that every inlined access to it takes the slow path.
  static const Window& Closed();

  Window(TeamState* team, ElementType type);
  ~Window() override;

  const TeamState& team() const { return *team_; }
  ElementType type() const { return type_; }
  bool open() const { return segment_.data() != nullptr; }
  // Returns FailedPrecondition if it is not.
  absl::Status CheckOpen() const {
    if (open()) return absl::OkStatus();
    return absl::FailedPreconditionError("used after it was freed or its team was closed");
  }

  // The blocks of all ranks as one run of flat_size() elements; that is 0 unless they are flat.
  std::byte* flat() const { return flat_; }
  uint64_t flat_size() const { return flat_size_; }
  // The same, but 0 if reads must take the path that calls NoteRead.
  uint64_t flat_read_size() const { return flat_read_size_; }

  // This rank's block, if its elements are the own_size() from own_first() on; else that is 0.
  std::byte* own() const { return own_; }
  uint64_t own_first() const { return own_first_; }
  uint64_t own_size() const { return own_size_; }

  // For each read that makes no MPI call. See team/internal/read_pacer.h.
  [[gnu::always_inline]] void NoteRead() const {
    if (paces_reads_ || has_responders.load(std::memory_order_relaxed)) PaceRead(team_);
  }

  // The block of `rank` if it is on this node and the window is open, else null.
  [[gnu::always_inline]] std::byte* Direct(int rank) const {
    const auto position = static_cast<uint32_t>(rank - first_direct_);
    return position < direct_.size() ? direct_[position] : nullptr;
  }

  // The bytes of such a block, with any padding.
  int64_t DirectBytes(int rank) const { return direct_bytes_[rank - first_direct_]; }

  bool one_node() const { return network_ == nullptr; }
  // The node's blocks stay mapped as long as this lives.
  std::shared_ptr<const void> KeepMemory() const { return segment_.Keep(); }
  // Null unless it spans nodes by that transport.
  ServedNetwork* served() const { return served_; }
  // Whether atomics within the node go through locks(), and not through MPI.
  bool locks_on_node() const { return rma_ == nullptr; }
  const StripeLocks& locks() const { return locks_; }

  // Returns InvalidArgument if the type lacks the operation of `access`, or Unimplemented if MPI
  // would get it wrong.
  absl::Status Check(const Access& access) const;

  // Whether `access` at `rank` goes through MPI. If not, it is complete when Start returns.
  bool NeedsNetwork(const Access& access, int rank) const {
    return !one_node() && (Direct(rank) == nullptr || (access.atomic() && !locks_on_node()));
  }

  // Starts a transfer, and borrows its buffers unless `copy_values`.
  void Start(const Access& access, const Patch& patch, Request* request = nullptr,
             bool copy_values = false);

  // On the rma transport, where NeedsNetwork: starts a put, a get or an accumulate between a dense
  // buffer and the runs of `run` elements at `offsets`, which for a write do not overlap.
  void StartIndexed(const Access& access, int rank, std::span<const int64_t> offsets,
                    int64_t run = 1) const;

  // What names the operations of `request`, which may be null, in the network. It spans nodes.
  uint64_t RequestIdFor(Request* request) const;

  // Blocking transfers on one element. The first is for where NeedsNetwork.
  void ApplyRemote(const Access& access, int rank, int64_t offset) const;
  void CompareExchange(int rank, int64_t offset, const void* expected, const void* desired,
                       void* result) const;

  void Flush(std::span<const int> ranks) const;
  void FlushAll() const;
  void FlushLocal(int rank) const;
  void FlushLocalAll() const;

  // Orders this rank's loads and stores with what MPI does to the same memory.
  void Fence() const;
  void Free() override;
  // Has Free call `action`, once no request can come any more.
  void OnFree(std::function<void()> action) { on_free_ = std::move(action); }

 private:
  absl::Status Allocate(const Spec& spec);
  // Collective. Makes the path to other nodes, for a block of `own_bytes`.
  absl::Status Connect(const Spec& spec, int64_t own_bytes);

  std::byte* flat_ = nullptr;
  uint64_t flat_size_ = 0;
  uint64_t flat_read_size_ = 0;
  std::byte* own_ = nullptr;
  uint64_t own_first_ = 0;
  uint64_t own_size_ = 0;
  bool paces_reads_ = false;
  RmaNetwork* rma_ = nullptr;
  StripeLocks locks_;
  int first_direct_ = 0;
  std::vector<std::byte*> direct_;    // From `first_direct_` to the node's last rank.
  std::shared_ptr<Network> network_;  // Null on one node. Requests share it.
  ServedNetwork* served_ = nullptr;   // Like `rma_`, it is `network_` or null.
  std::vector<int64_t> direct_bytes_;

  TeamState* team_;
  ElementType type_;
  Segment segment_;
  std::function<void()> on_free_;
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_WINDOW_H_
