#ifndef GARRAY_SERVE_INTERNAL_WIRE_H_
#define GARRAY_SERVE_INTERNAL_WIRE_H_

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/serve/internal/frame.h"
#include "garray/team/internal/tags.h"

namespace garray::internal {

// Tests set this to delay frames: while it returns true, those from `source` wait.
inline bool (*holds_back_frames)(int source) = nullptr;

// Moves frames between the ranks of a communicator, and never waits. The frames from one rank keep
// their order, and a slow one holds up no other rank's. Every call needs the MpiLock.
//
// A request that outgrows a usual frame has kLongRequestTag, and its length goes ahead in its place
// among the frames. An owner receives one at a time, so that the others stay in their origins'
// memory. kPutTag and kGetTag are for elements that go straight between a block and a buffer.
class Wire {
 public:
  Wire(MPI_Comm comm, FramePool& frames) : comm_(comm), frames_(frames) {}
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  // Waits for its sends, all of which have been received.
  ~Wire();

  FramePool& frames() const { return frames_; }

  void Send(int rank, Frame frame);
  MPI_Request StartSend(int rank, Tag tag, const void* memory, int64_t bytes) const;
  MPI_Request StartReceive(int rank, Tag tag, void* memory, int64_t bytes) const;
  // Takes over a send that nobody waits for.
  void Adopt(MPI_Request send) { Keep(send, {}); }

  // Looks for a new frame, and passes on those that have arrived. Returns whether there were any.
  bool Poll(absl::FunctionRef<void(int source, const Frame& frame)> deliver);

  // Of the long replies that are being sent.
  int64_t long_reply_bytes() const { return long_reply_bytes_; }

 private:
  struct Arrival {
    int source;
    Frame frame;
    bool is_long_request = false;
  };

  void Keep(MPI_Request send, Frame frame);
  void Send(int rank, Frame frame, Tag tag);
  bool Probe();
  // Whether arrival `i`, the first of its source, can be passed on.
  bool IsReady(size_t i);
  bool Deliver(absl::FunctionRef<void(int source, const Frame& frame)> deliver);
  void ForgetFinishedSends();
  // Sets those that are complete to MPI_REQUEST_NULL.
  void TestAll(std::vector<MPI_Request>& requests);
  int64_t LongReplyBytesOf(const Frame& frame) const;

  MPI_Comm comm_;
  FramePool& frames_;
  // Each list of requests is in step with the list after it.
  std::vector<MPI_Request> sends_;
  std::vector<Frame> sending_;
  std::vector<MPI_Request> receives_;
  std::vector<Arrival> arriving_;

  std::vector<int> scratch_;
  int64_t long_reply_bytes_ = 0;
  bool receiving_long_ = false;
};

}  // namespace garray::internal

#endif  // GARRAY_SERVE_INTERNAL_WIRE_H_
