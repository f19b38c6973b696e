// Who answers the requests of the served transport: every wait, other calls now and then, and a
// standby thread while the program is outside garray.
#ifndef GARRAY_TEAM_INTERNAL_RESPONDER_H_
#define GARRAY_TEAM_INTERNAL_RESPONDER_H_

#include <cstdint>

namespace garray::internal {

// A source of other ranks' requests. All its calls need the MpiLock.
class Responder {
 public:
  Responder() = default;
  Responder(const Responder&) = delete;
  Responder& operator=(const Responder&) = delete;
  virtual ~Responder() = default;

  // Polls once, and never blocks. Returns whether a message came.
  virtual bool Serve() = 0;
  // Waits until no reply to this process is on its way, so that what is unanswered is parked.
  virtual void Settle() = 0;
  // Forgets the requests that are parked here, and this process's own. All processes do so at once,
  // on a deadlock, so that none needs another to withdraw its request.
  virtual void DropParked() = 0;
};

// From the first call until the second, all that serves requests calls `responder`. They need the
// MpiLock.
void StartServing(Responder& responder);
void StopServing(Responder& responder);

// Whether this process has any Responder.
bool IsServing();
// Whether this thread is inside a Responder's Serve.
bool IsAnswering();
// Whether MPI's thread level allows the standby thread, which runs while there is one.
bool CanStandBy();

// Polls each Responder once, unless another thread has the MpiLock.
void ServeRequests();
// The same until a poll finds nothing, up to a limit, for a caller that polls seldom.
void DrainRequests();

// For the deadlock detector. A wait counts as new whenever this number has changed. They need the
// MpiLock.
int64_t RequestActivity();
void NoteRequestActivity();
void SettleRequests();
void DropParkedRequests();

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_RESPONDER_H_
