#include "garray/rma/request.h"

#include <atomic>
#include <cstdint>
#include <memory>

#include "garray/rma/network.h"
#include "garray/team/mpi_lock.h"

namespace garray {

bool Request::Test() {
  while (!parts_.empty() && parts_.back().network->Test(parts_.back().ticket)) parts_.pop_back();
  return parts_.empty();
}

uint64_t Request::TicketFor(const std::shared_ptr<internal::Network>& network) {
  static constinit std::atomic<uint64_t> last_ticket = 0;
  for (const Part& part : parts_) {
    if (part.network == network) return part.ticket;
  }
  parts_.push_back({network, ++last_ticket});
  return parts_.back().ticket;
}

void Request::WaitForParts() {
  for (internal::Backoff backoff; !Test();) backoff.Pause();
}

}  // namespace garray
