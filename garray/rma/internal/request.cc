#include "garray/rma/request.h"

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "garray/base/internal/fork.h"
#include "garray/team/internal/pending.h"
#include "garray/team/internal/wait.h"

namespace garray {

bool Request::Test() {
  while (!parts_.empty() && parts_.back().operations->Test(parts_.back().id)) parts_.pop_back();
  return parts_.empty();
}

uint64_t internal::RequestAccess::IdFor(Request& request, std::shared_ptr<Pending> operations) {
  static constinit std::atomic<uint64_t> last_id = 0;
  for (const Request::Part& part : request.parts_) {
    if (part.operations == operations) return part.id;
  }
  request.parts_.push_back({std::move(operations), ++last_id});
  return request.parts_.back().id;
}

void Request::WaitForParts() {
  if (!internal::InForkedChild()) internal::WaitForTransfer([this] { return Test(); });
}

}  // namespace garray
