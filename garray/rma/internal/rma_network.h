#ifndef GARRAY_RMA_INTERNAL_RMA_NETWORK_H_
#define GARRAY_RMA_INTERNAL_RMA_NETWORK_H_

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/in_flight.h"
#include "garray/rma/internal/network.h"
#include "garray/rma/internal/staged_gets.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {

// The rma transport: one MPI window, in a passive epoch for all its life.
class RmaNetwork final : public Network {
 public:
  // Zeroed bytes that precede each rank's block, for the lock of an emulated compare-and-swap.
  static constexpr int64_t kHeaderBytes = kCacheLine;

  RmaNetwork(TeamState& team, ElementType type);

  // Collective. A failure may be this rank's alone, and Close follows either way.
  absl::Status Open(std::byte* block, int64_t bytes);
  // Collective, once all know of a `failure`. Ends the job if only some ranks have a window, which
  // they could not free. Returns whether any rank's MPI made no safe one.
  bool WasRefused(const absl::Status& failure) const;
  void Close() override;

  absl::Status Check(const Access& access) const override {
    return faults_.Check(type_, access.op,
                         access.kind == Access::Kind::kGetAccumulate && access.values != nullptr);
  }

  void Start(const Access& access, const Patch& patch, RequestId request_id,
             bool copy_values) override;
  // See Window.
  void StartIndexed(const Access& access, int rank, std::span<const int64_t> offsets, int64_t run);

  void Apply(const Access& access, int rank, int64_t offset) override;
  void CompareExchange(int rank, int64_t offset, const void* expected, const void* desired,
                       void* result) override;

  void Flush(std::span<const int> ranks) override;
  void FlushAll() override;
  void FlushLocal(int rank) override;
  void FlushLocalAll() override;
  void Fence();

  bool Test(RequestId request_id) override;

 private:
  // The rows that one MPI call carries. Strides count bytes.
  struct Message {
    int rank;
    MPI_Aint displacement;  // From the start of the block.
    int rows;
    int run;  // In elements.
    int64_t stride;
    int64_t buffer_stride;
  };

  void Send(Access access, Message message, RequestId request_id, bool copy_values);
  void Issue(const Access& access, const Message& message, MPI_Request* request);
  void Fetch(const Access& access, const Message& message);
  // CompareExchange where MPI's own is wrong.
  void CompareExchangeUnderLock(int rank, int64_t offset, const void* expected, const void* desired,
                                void* result);
  // Records an operation before it starts. Completes all others first if there are too many.
  void Admit(const Access& access, int rank, int64_t bytes, bool ends_fragment = false);
  // Flushes `rank` if `access` could otherwise overtake an atomic there.
  void KeepOrder(const Access& access, int rank, int64_t bytes);
  bool IsMostOfTeam(size_t targets) const;
  // Follows each flush. Delivers the staged gets from targets that are clean, and if all are, frees
  // the requests and the copies.
  void AfterFlush();
  // Completes a blocking operation, which Admit has not recorded.
  void FinishAlone(int rank);

  TeamState& team_;
  ElementType type_;
  MPI_Win window_ = MPI_WIN_NULL;
  bool refused_ = false;
  WindowFaults faults_;

  absl::flat_hash_map<int, InFlight> dirty_;  // The targets with operations in flight.
  absl::flat_hash_map<RequestId, std::vector<MPI_Request>> requests_;
  std::vector<std::unique_ptr<std::byte[]>> staged_;  // Copies of values, while any are in flight.
  StagedGets staged_gets_;
  int64_t load_ = 0;  // This window's share of the process's unflushed bytes.
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_RMA_NETWORK_H_
