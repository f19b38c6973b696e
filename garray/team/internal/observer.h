
#ifndef GARRAY_TEAM_INTERNAL_OBSERVER_H_
#define GARRAY_TEAM_INTERNAL_OBSERVER_H_

#include <memory>

#include "absl/status/status.h"
#include "garray/team/internal/collective.h"

namespace garray::internal {

// What follows the traffic of a team that checks or counts it. Its calls are in lockstep.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  // After each sync: returns the mistakes made since the one before.
  virtual absl::Status Audit() = 0;
  // Before the team is freed.
  virtual void Finish() = 0;
};

// Null until the team's first object sets it.
std::unique_ptr<Observer>& ObserverOf(TeamState& team);

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_OBSERVER_H_
