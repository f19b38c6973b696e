#ifndef GARRAY_TEAM_INTERNAL_RESOURCE_H_
#define GARRAY_TEAM_INTERNAL_RESOURCE_H_

#include <atomic>

namespace garray::internal {

// Something that all ranks of a team make and free together: a window or a sub-team. Its handle's
// destructor only releases it; the team frees it in a later collective, once every rank has.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;

  // Collective. Does nothing the second time.
  virtual void Free() = 0;

  // Announces, without waiting, that this rank will enter none of its collectives again.
  virtual void Leave() {}

  bool released() const { return released_.load(std::memory_order_acquire); }

  void MarkReleased() { released_.store(true, std::memory_order_release); }

 private:
  std::atomic<bool> released_ = false;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_RESOURCE_H_
