#ifndef GARRAY_TEAM_MPI_LOCK_H_
#define GARRAY_TEAM_MPI_LOCK_H_

#include <functional>

namespace garray {

// Holds the process-wide lock under which garray makes every MPI call. A program takes it round its
// own MPI calls if another thread may be inside garray. A thread may take it more than once.
class [[nodiscard]] MpiLock {
 public:
  MpiLock();
  ~MpiLock();
  MpiLock(const MpiLock&) = delete;
  MpiLock& operator=(const MpiLock&) = delete;
};

namespace internal {

// Calls `body` under the lock, unless another thread holds it.
void IfMpiLockIsFree(const std::function<void()>& body);

// Lets the threads that wait for the lock take it, which a loop that polls would otherwise win back
// at once.
void LetOthersTakeMpiLock();

}  // namespace internal
}  // namespace garray

#endif  // GARRAY_TEAM_MPI_LOCK_H_
