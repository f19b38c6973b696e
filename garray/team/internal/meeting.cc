#include "garray/team/internal/meeting.h"

#include <array>
#include <cstdint>
#include <utility>

#include "absl/functional/function_ref.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/hash.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constinit Meeting* first_meeting = nullptr;  // Under the MpiLock.

}  // namespace

Meeting::Meeting(uint64_t id, int member) : id_(id), member_(member), link_(&first_meeting) {
  const MpiLock lock;
  next_ = std::exchange(first_meeting, this);
  if (next_ != nullptr) next_->link_ = &next_;
}

Meeting::~Meeting() {
  if (InForkedChild()) return;
  const MpiLock lock;
  *link_ = next_;
  if (next_ != nullptr) next_->link_ = link_;
}

void Meeting::ForEach(absl::FunctionRef<void(Meeting&)> visit) {
  for (Meeting* meeting = first_meeting; meeting != nullptr; meeting = meeting->next_) {
    visit(*meeting);
  }
}

uint64_t MeetingId(uint64_t team, Purpose purpose, int64_t number) {
  const std::array<uint64_t, 3> key = {team, static_cast<uint64_t>(purpose),
                                       static_cast<uint64_t>(number)};
  return StableHash(key.data(), sizeof(key));
}

}  // namespace garray::internal
