#ifndef GARRAY_CONTAINERS_INTERNAL_QUEUE_CORE_H_
#define GARRAY_CONTAINERS_INTERNAL_QUEUE_CORE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/element.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/label.h"
#include "garray/team/team.h"

namespace garray::internal {

class Watch;

// The untyped body of Queue. Each rank has a ring of elements, and a header with the OwnerLock and
// the numbers of all that were ever popped and pushed.
class QueueCore {
 public:
  // Collective.
  static absl::StatusOr<QueueCore> Create(const Team& team, ElementType type, int64_t capacity,
                                          const std::string& name);
  absl::Status Free() {
    return Window::FreeAll(label_, {header_.get(), ring_.get()}, "Queue::Free");
  }

  const Label& label() const { return label_; }
  ElementType type() const { return ring_->type(); }
  // Returns why the queue of `rank` cannot be reached, if it cannot.
  absl::Status Check(int rank) const;
  int64_t capacity() const { return capacity_; }

  // A put pushes and a get pops, up to `count` elements. Returns how many.
  absl::StatusOr<int64_t> Move(int rank, const Access& access, int64_t count) const;
  // These end the job on an error.
  bool MoveOne(int rank, const Access& access) const;
  int64_t Size(int rank) const;

 private:
  QueueCore(Label label, int64_t capacity) : label_(std::move(label)), capacity_(capacity) {}

  // As Move, and then the queue's size. It is one request if the queue is served and `count` short.
  struct Moved {
    int64_t count;
    int64_t size;
  };
  Moved MoveOrMeasure(int rank, const Access& access, int64_t count) const;
  bool SeemsStuck(int rank, bool pushing) const;
  void NoteAccess(int rank, int64_t items) const;

  Label label_;  // Its team outlives the windows.
  int64_t capacity_;
  std::shared_ptr<Window> header_;
  std::shared_ptr<Window> ring_;
  std::shared_ptr<const Watch> watch_;  // Null unless the team checks or counts.
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_QUEUE_CORE_H_
