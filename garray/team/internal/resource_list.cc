#include "garray/team/internal/resource_list.h"

#include <mpi.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "garray/team/internal/resource.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

void ResourceList::Add(std::shared_ptr<Resource> resource) {
  const MpiLock lock;
  resources_.push_back(std::move(resource));
}

void ResourceList::Release(Resource& resource) {
  resource.MarkReleased();
  ++releases_;
}

void ResourceList::FreeReleased(MPI_Comm comm) {
  const MpiLock lock;
  seen_ = releases_.load();
  std::vector<uint8_t> released(resources_.size());
  for (size_t i = 0; i < resources_.size(); ++i) released[i] = resources_[i]->released() ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, released.data(), static_cast<int>(released.size()), MPI_BYTE,
                MPI_BAND, comm);
  for (size_t i = 0; i < resources_.size(); ++i) {
    if (released[i] == 0) continue;
    resources_[i]->Free();
    resources_[i] = nullptr;
    ++freed_;
  }
  std::erase(resources_, nullptr);
  MPI_Barrier(comm);  // Shared memory is free only once its last user has unmapped it.
}

void ResourceList::LeaveAll() const {
  for (const auto& resource : resources_) resource->Leave();
}

void ResourceList::FreeAll() {
  const MpiLock lock;
  for (const auto& resource : resources_) resource->Free();
  resources_.clear();
}

}  // namespace garray::internal
