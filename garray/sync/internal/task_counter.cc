// The counter numbers chunks, not tasks, and every rank derives the same chunk from a number. So
// guided chunks too take one fetch-add. Each guided stage deals half of the remaining tasks, in one
// chunk a rank ("factoring": Hummel, Schonberg and Flynn, 1992).
#include "garray/sync/task_counter.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/array.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray {

absl::StatusOr<TaskCounter> TaskCounter::Create(const Team& team, int64_t size,
                                                const TaskCounterOptions& options) {
  GARRAY_ASSIGN_OR_RETURN(auto claims, Array<int64_t>::Create(team, 1, {.name = "task counter"}));
  internal::ArrayAccess::CoreOf(claims)->StopChecking();
  TaskCounter counter(std::move(claims), options);
  GARRAY_RETURN_IF_ERROR(counter.Reset(size));
  return counter;
}

absl::Status TaskCounter::Reset(int64_t size) {
  const internal::ArrayCore& core = *internal::ArrayAccess::CoreOf(claims_);
  const std::string arguments = absl::StrCat(size, " tasks in ", options_.guided ? "guided " : "",
                                             "chunks of ", options_.chunk);
  absl::Status own;
  if (size < 0 || options_.chunk < 1) {
    own = absl::InvalidArgumentError("there cannot be " + arguments);
  }
  GARRAY_RETURN_IF_ERROR(core.Begin("TaskCounter::Reset", arguments, own));
  size_ = size;
  stages_.clear();
  const int ranks = claims_.team().size();
  for (int64_t first = 0;; first += stages_.back().chunk * ranks) {
    const int64_t share = options_.guided ? (size - first) / 2 / ranks : 0;
    stages_.push_back({first, std::max(share, options_.chunk)});
    if (share <= options_.chunk) break;
  }
  std::ranges::fill(claims_.Local().span(), 0);
  return claims_.team().Sync();
}

Box<1> TaskCounter::Next() {
  const int64_t claim = claims_.FetchAdd(0, 1);
  const int ranks = claims_.team().size();
  const int64_t number = std::min(claim / ranks, std::ssize(stages_) - 1);
  const Stage& stage = stages_[number];
  const int64_t within = claim - (number * ranks);
  if (within >= internal::DivideUp(size_ - stage.first_task, stage.chunk)) return {size_, size_};
  const int64_t first = stage.first_task + (within * stage.chunk);
  return {first, first + std::min(stage.chunk, size_ - first)};
}

}  // namespace garray
