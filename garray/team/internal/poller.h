#ifndef GARRAY_TEAM_INTERNAL_POLLER_H_
#define GARRAY_TEAM_INTERNAL_POLLER_H_

#include <thread>

#include "garray/team/internal/members.h"

namespace garray::internal {

// Calls into MPI for a team, since many MPIs serve other nodes' operations only inside a call.
class Poller {
 public:
  explicit Poller(const Members& members);

  // Whether this process is in a team of several nodes, whose other ranks it has to serve, or might
  // come to be in one that is yet to be made.
  bool MayServeOtherNodes() const;

  void Poll() const;

  // A thread that polls about every 0.1 ms. It never waits for the MpiLock, whose holder is inside
  // MPI anyway, so it may be stopped under that lock.
  void StartThread();
  void StopThread() { thread_ = {}; }

  // Once, as the team is freed.
  void Free() const;

 private:
  const Members& members_;
  std::jthread thread_;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_POLLER_H_
