#include "garray/team/internal/pending.h"

#include <array>
#include <cstddef>
#include <utility>

#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

std::array<Pending*, 2> first_dirty = {};  // By stage.

}  // namespace

bool Pending::Any() { return first_dirty[0] != nullptr || first_dirty[1] != nullptr; }

void Pending::FlushTeam(const TeamState* team) {
  const MpiLock lock;
  FlushStage(team, Stage::kHeld);
  FlushStage(team, Stage::kInFlight);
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
