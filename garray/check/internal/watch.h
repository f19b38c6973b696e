#ifndef GARRAY_CHECK_INTERNAL_WATCH_H_
#define GARRAY_CHECK_INTERNAL_WATCH_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "garray/check/internal/use.h"
#include "garray/team/internal/label.h"

namespace garray::internal {

class Auditor;
struct Traffic;

// One object's part in checked mode and in the traffic report. Any thread may call it.
class Watch {
 public:
  // Collective. Returns null if the team neither checks nor counts. The team outlives it.
  static absl::StatusOr<std::shared_ptr<const Watch>> Create(const Label& label);

  Watch(const Label& label, Auditor& auditor);

  Auditor& auditor() const { return auditor_; }

  void Count(int owner, int64_t operations, int64_t bytes) const;
  void CountFlush() const;
  void CountRoundTrip() const;

  // What this rank has completed before a Release is ordered before what a rank does after a later
  // Acquire of the same key. So a writer releases first, which leaves its clock at the owner, and a
  // reader acquires afterwards. Keys that hash alike can hide a race, but never invent one.
  void Release(int owner, int64_t key) const;
  void Acquire(int owner, int64_t key) const;

 private:
  const TeamState& team_;
  Auditor& auditor_;
  Traffic& traffic_;
  int64_t object_;
};

}  // namespace garray::internal

#endif  // GARRAY_CHECK_INTERNAL_WATCH_H_
