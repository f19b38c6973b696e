#ifndef GARRAY_RMA_INTERNAL_SERVED_NETWORK_H_
#define GARRAY_RMA_INTERNAL_SERVED_NETWORK_H_

#include <cstdint>
#include <span>
#include <unordered_map>

#include "absl/status/status.h"
#include "garray/base/internal/element.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/network.h"
#include "garray/rma/internal/served_requests.h"
#include "garray/serve/internal/client.h"
#include "garray/serve/internal/endpoint.h"
#include "garray/serve/internal/server.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {

// The served transport: each transfer is a request, which the owner applies to its block.
class ServedNetwork final : public Network {
 public:
  ServedNetwork(TeamState& team, ElementType type);

  // On every rank, before an agreement. `handler` answers the requests to this rank until Close,
  // which follows even if this throws.
  void Open(Handler handler);
  void Close() override;

  absl::Status Check(const Access& /*access*/) const override { return absl::OkStatus(); }

  void Start(const Access& access, const Patch& patch, RequestId request_id,
             bool copy_values) override;
  void Apply(const Access& access, int rank, int64_t offset) override;
  void CompareExchange(int rank, int64_t offset, const void* expected, const void* desired,
                       void* result) override;

  void Flush(std::span<const int> ranks) override;
  void FlushAll() override;
  void FlushLocal(int rank) override;
  void FlushLocalAll() override;

  bool Test(RequestId request_id) override;

  // ---- For an object that has requests of its own. ----

  Client& client() const { return endpoint_->client(); }
  Address AddressOf(int rank, int verb) const { return {team_.RankInRoot(rank), object_, verb}; }
  // The longest payload that goes in a usual frame.
  int64_t longest_payload() const { return client().frames().longest_payload(); }
  // Has the flushes, and with `borrows` also `request_id`, complete what has just been posted to
  // `rank`. It needs the MpiLock.
  void Track(int rank, bool borrows, RequestId request_id);

 private:
  using Marks = std::unordered_map<int, Client::Mark>;  // By rank of the team.

  // Of the `plane` at `rank`, whose rows lie `buffer_stride` elements apart in the buffers.
  void Post(const Access& access, int rank, Plane plane, int64_t buffer_stride);
  // Waits for those of `marks` that belong to `ranks`, and forgets them.
  void Complete(Marks& marks, std::span<const int> ranks);
  void CompleteAll(Marks& marks);

  TeamState& team_;
  ElementType type_;
  uint64_t object_;
  Endpoint* endpoint_ = nullptr;  // Null unless it is open.
  bool closed_ = false;

  // Under the MpiLock.
  Marks unflushed_;
  Marks borrowing_;
  std::unordered_map<RequestId, Marks> requests_;
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_SERVED_NETWORK_H_
