#ifndef GARRAY_RMA_INTERNAL_NETWORK_H_
#define GARRAY_RMA_INTERNAL_NETWORK_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/team/internal/pending.h"

namespace garray::internal {

// A window's path to other nodes, by either transport, and the record of which targets have
// operations in flight. Any thread may call it; offsets count elements.
class Network : public Pending {
 public:
  virtual ~Network() = default;

  // Collective. Does nothing the second time.
  virtual void Close() = 0;

  // Returns Unimplemented, with the remedy, if MPI would get `access` wrong.
  virtual absl::Status Check(const Access& access) const = 0;

  // Starts a transfer. The buffers stay borrowed unless `copy_values`.
  virtual void Start(const Access& access, const Patch& patch, RequestId request_id,
                     bool copy_values) = 0;

  // Transfers on one element, complete on return.
  virtual void Apply(const Access& access, int rank, int64_t offset) = 0;
  virtual void CompareExchange(int rank, int64_t offset, const void* expected, const void* desired,
                               void* result) = 0;

  virtual void Flush(std::span<const int> ranks) = 0;
  virtual void FlushLocal(int rank) = 0;
  virtual void FlushLocalAll() = 0;

 protected:
  explicit Network(const TeamState& team) : Pending(&team, Stage::kInFlight) {}
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_NETWORK_H_
