#ifndef GARRAY_TEAM_INTERNAL_RESOURCE_LIST_H_
#define GARRAY_TEAM_INTERNAL_RESOURCE_LIST_H_

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "garray/team/internal/resource.h"

namespace garray::internal {

// A team's resources, in the order of their creation, which is the same on every rank.
class ResourceList {
 public:
  // Every rank adds its own part of the same resource.
  void Add(std::shared_ptr<Resource> resource);

  // Local, from any thread, once for a resource.
  void Release(Resource& resource);

  // FreeReleased can free something only if every rank has releases, and some rank has new ones.
  bool has_releases() const { return releases_.load() > freed_; }
  bool has_new_releases() const { return releases_.load() > seen_; }

  // Collective: frees what every rank of `comm` has released.
  void FreeReleased(MPI_Comm comm);

  void LeaveAll() const;
  void FreeAll();  // Collective.

 private:
  std::vector<std::shared_ptr<Resource>> resources_;  // Changed under the MpiLock.
  std::atomic<int64_t> releases_ = 0;
  int64_t seen_ = 0;  // The releases before the last FreeReleased.
  int64_t freed_ = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_RESOURCE_LIST_H_
