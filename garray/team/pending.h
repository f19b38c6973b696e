#ifndef GARRAY_TEAM_PENDING_H_
#define GARRAY_TEAM_PENDING_H_

namespace garray::internal {

class TeamState;

// A window that may have MPI operations in flight. The process keeps a list of those that do, so a
// flush of everything costs nothing for the clean ones. Every call needs the MpiLock.
class Pending {
 public:
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;

  // Completes the operations at their targets, and calls MarkClean.
  virtual void FlushAll() = 0;

  // Flushes the windows of `team`, or of every team if it is null.
  static void FlushTeam(const TeamState* team);

 protected:
  explicit Pending(const TeamState* team) : team_(team) {}
  ~Pending() = default;

  void MarkDirty();
  void MarkClean();

 private:
  const TeamState* team_;
  Pending* next_ = nullptr;
  Pending** link_ = nullptr;  // The pointer to this one in the list; null while clean.
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_PENDING_H_
