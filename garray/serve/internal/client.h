// The origin's side of the served transport.
#ifndef GARRAY_SERVE_INTERNAL_CLIENT_H_
#define GARRAY_SERVE_INTERNAL_CLIENT_H_

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <memory>
#include <unordered_map>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/wire.h"

namespace garray::internal {

// A rank that has waited this long for an owner to take a request logs that, once. Tests shrink it.
inline double owner_patience_seconds = 5;

// Where a request goes. Ranks are those of the root team.
struct Address {
  int rank;
  uint64_t object;
  int verb;
};

// Takes a reply's payload. It runs under the MpiLock on whichever thread polls, and does not throw.
using Receiver = absl::AnyInvocable<void(Bytes reply)>;

// Collects requests in a frame for each owner. A frame goes when it is full, when it is pushed, or
// when no earlier one awaits an acknowledgement: so a lone request leaves at once, and a stream of
// them in few messages.
//
// Only so many frames to one owner are ever unacknowledged, and the replies that a frame expects
// fit one frame too. That bounds the memory on both sides, and gives each origin its turn. A call
// that would pass the limit waits, and answers requests meanwhile.
//
// Every call needs the MpiLock.
class Client {
 public:
  // How far the requests to an owner have come: the number of the frame that has the last.
  using Mark = int64_t;

  Client(Wire& wire, int ranks, int64_t most_in_flight)
      : wire_(wire), most_in_flight_(most_in_flight), owners_(ranks) {}

  FramePool& frames() const { return wire_.frames(); }
  int64_t most_in_flight() const { return most_in_flight_; }

  // Adds a request, and returns its payload for the caller to fill before any other call. That and
  // the reply, if there is a `receiver`, each fit a usual frame.
  std::byte* Post(const Address& to, int64_t bytes, int64_t reply_bytes = 0,
                  Receiver receiver = nullptr);
  // The same for a payload that the caller has written to a new frame. With `more`, it goes at
  // once.
  void Post(const Address& to, Frame frame, int64_t bytes, int64_t reply_bytes, Receiver receiver,
            bool more);
  // Adds a request whose handler moves `bytes` straight from `memory`, for a `put`, or to it.
  void Transfer(const Address& to, Bytes request, bool put, void* memory, int64_t bytes);

  // Whether a Post would not wait.
  bool MaySend(int rank) { return MaySend(OwnerAt(rank)); }
  Mark mark(int rank);
  // Sends what has been posted, if nothing else is in flight.
  void SendIfIdle(int rank) { SendIfDue(OwnerAt(rank)); }
  // Makes sure that the requests up to `mark` go, and will be acknowledged. It does not wait.
  void Push(int rank, Mark mark);
  // Whether they have been handled or parked, and their transfers are complete. It is for a wait.
  bool Reached(int rank, Mark mark);

  // For RoundTrip: sends one request of any length, which may be parked. Returns its number.
  uint64_t StartCall(const Address& to, std::initializer_list<Bytes> parts, Receiver receiver);
  // Withdraws it. If it has been applied, its reply is received first.
  void Cancel(int rank, uint64_t call);
  // For each poll of a wait for `rank`.
  void NoteWaiting(int rank);

  // For Endpoint.
  void Receive(int rank, const Frame& replies);
  void TestTransfers();
  void Settle();
  void ForgetCalls() { expected_.clear(); }

 private:
  struct StraightTransfer {
    Mark mark;
    MPI_Request request;
    bool answered;
  };
  struct Owner {
    int rank;
    Frame open;               // Requests that have yet to go.
    int64_t reply_bytes = 0;  // That those expect.
    bool pushed = false;
    // Frame numbers: the last that was sent, that asked for an acknowledgement, and that got one.
    int64_t sent = 0;
    int64_t asked = 0;
    int64_t acknowledged = 0;
    std::deque<StraightTransfer> transfers;
    // Since its last acknowledgement: how often this rank has polled for it, and from when.
    int64_t polls = 0;
    double waiting_since = 0;
  };
  struct Expected {
    int rank;
    Receiver receiver;
  };

  Owner& OwnerAt(int rank);
  RecordHeader Record(const Address& to, int64_t bytes, Receiver receiver);
  bool MaySend(const Owner& owner) const {
    return owner.sent - owner.acknowledged < most_in_flight_;
  }
  void SendIfDue(Owner& owner);
  // Returns once the open frame, if any, has gone.
  void SendOpen(Owner& owner);
  void Send(Owner& owner, bool ask);
  void Flush(int rank);

  Wire& wire_;
  int64_t most_in_flight_;
  std::vector<std::unique_ptr<Owner>> owners_;  // Null until first used.
  std::vector<Owner*> transferring_;
  // By call. Abseil's maps do not survive a std::bad_alloc.
  std::unordered_map<uint64_t, Expected> expected_;
  uint64_t calls_ = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_SERVE_INTERNAL_CLIENT_H_
