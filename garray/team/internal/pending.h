#ifndef GARRAY_TEAM_INTERNAL_PENDING_H_
#define GARRAY_TEAM_INTERNAL_PENDING_H_

#include <cstdint>

namespace garray::internal {

class TeamState;

// A window's operations that are not done yet. The process keeps lists of the windows that have
// any, so a flush of everything costs nothing for the clean ones.
class Pending {
 public:
  // Names the operations that one Request tracks here. 0 is for those with no request.
  using RequestId = uint64_t;

  // Where the operations are: held back by checked mode, or in flight in MPI. Or they are remote
  // calls, which are not waited for under any lock, since their functions may want it.
  enum class Stage : uint8_t { kHeld, kInFlight, kCalled };
  // For Test, in the last stage.
  static constexpr RequestId kEveryRequest = ~RequestId{0};

  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;

  // Completes the operations at their targets, and calls MarkClean.
  virtual void FlushAll() = 0;
  // Whether the operations of `request_id` are done with their buffers.
  virtual bool Test(RequestId request_id) = 0;

  // Whether any window of the process has operations that are not done. It needs the MpiLock.
  static bool Any();
  // Flushes the windows of `team` and its sub-teams, or of every team if it is null.
  static void FlushTeam(const TeamState* team);
  // The same for one of the first two stages. It needs the MpiLock.
  static void FlushStage(const TeamState* team, Stage stage);

 protected:
  Pending(const TeamState* team, Stage stage) : team_(team), stage_(stage) {}
  ~Pending() = default;

  // They need the MpiLock.
  void MarkDirty();
  void MarkClean();

 private:
  const TeamState* team_;
  Stage stage_;
  Pending* next_ = nullptr;
  Pending** link_ = nullptr;  // The pointer to this one in the list; null while clean.
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_PENDING_H_
