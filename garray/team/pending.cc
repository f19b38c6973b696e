#include "garray/team/pending.h"

namespace garray::internal {
namespace {

Pending* first_dirty = nullptr;

}  // namespace

void Pending::FlushTeam(const TeamState* team) {
  for (Pending* window = first_dirty; window != nullptr;) {
    Pending* const next = window->next_;
    if (team == nullptr || window->team_ == team) window->FlushAll();
    window = next;
  }
}

void Pending::MarkDirty() {
  if (link_ != nullptr) return;
  next_ = first_dirty;
  if (next_ != nullptr) next_->link_ = &next_;
  link_ = &first_dirty;
  first_dirty = this;
}

void Pending::MarkClean() {
  if (link_ == nullptr) return;
  *link_ = next_;
  if (next_ != nullptr) next_->link_ = link_;
  link_ = nullptr;
}

}  // namespace garray::internal
