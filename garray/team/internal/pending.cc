#include "garray/team/internal/pending.h"

#include <array>
#include <cstddef>
#include <utility>

#include "garray/team/internal/function_scope.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

std::array<Pending*, 3> first_dirty = {};  // By stage.

}  // namespace

bool Pending::Any() { return first_dirty != decltype(first_dirty){}; }

void Pending::FlushTeam(const TeamState* team) {
  Pending* const& first_calls = first_dirty[static_cast<size_t>(Stage::kCalled)];
  {
    const MpiLock lock;
    FlushStage(team, Stage::kHeld);
    FlushStage(team, Stage::kInFlight);
    if (first_calls == nullptr || InRemoteFunction()) return;
  }
  WaitForTransfer([&] {
    const MpiLock lock;
    bool answered = true;
    for (Pending* calls = first_calls; calls != nullptr; calls = calls->next_) {
      if (team == nullptr || calls->team_->IsWithin(*team)) answered &= calls->Test(kEveryRequest);
    }
    return answered;
  });
}

void Pending::FlushStage(const TeamState* team, Stage stage) {
  for (Pending* window = first_dirty[static_cast<size_t>(stage)]; window != nullptr;) {
    Pending* const next = window->next_;
    if (team == nullptr || window->team_->IsWithin(*team)) window->FlushAll();
    window = next;
  }
}

void Pending::MarkDirty() {
  if (link_ != nullptr) return;
  link_ = &first_dirty[static_cast<size_t>(stage_)];
  next_ = std::exchange(*link_, this);
  if (next_ != nullptr) next_->link_ = &next_;
}

void Pending::MarkClean() {
  if (link_ == nullptr) return;
  *link_ = next_;
  if (next_ != nullptr) next_->link_ = link_;
  link_ = nullptr;
}

}  // namespace garray::internal
