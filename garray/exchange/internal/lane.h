#ifndef GARRAY_EXCHANGE_INTERNAL_LANE_H_
#define GARRAY_EXCHANGE_INTERNAL_LANE_H_

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "garray/exchange/internal/router.h"
#include "garray/team/internal/meeting.h"

namespace garray::internal {

class Phase;

// One hop of an exchange: a buffer for each of some peers, which is *sealed* when it is full. A
// sealed buffer is sent, or queued while its peer has too many in flight. Sends are synchronous, so
// one that is complete has been received. A peer is a position in the list of ranks.
class Lane {
 public:
  using Deliver = std::function<void(int source, std::span<const std::byte> bytes)>;
  using Memory = std::unique_ptr<std::byte[]>;

  // `level` is its position among the lanes of `phase`.
  Lane(Phase& phase, int level, std::span<const int> ranks, Deliver deliver);

  Router::Bucket* buckets() { return buckets_.data(); }  // By peer.

  // As Router::Append.
  std::byte* Append(int peer, int64_t bytes) {
    Router::Bucket& bucket = buckets_[peer];
    if (bucket.end - bucket.cursor < bytes) MakeRoom(peer, bytes);
    return std::exchange(bucket.cursor, bucket.cursor + bytes);
  }

  void SealAll();
  // Seals the buffers of the peers with none in flight. Returns whether there were any.
  bool SealForIdlePeers();

  // Delivers what has come in, and sends what may go now. Returns whether anything happened.
  bool Serve();
  // As Service::Report.
  void Report(bool served, std::vector<Need>& needs);

  // Whether it holds more than its share of the budget.
  bool backlogged() const { return queued_ > 0 || long_sends_ > 0; }
  // Whether all that was sealed has been received.
  bool drained() const { return queued_ == 0 && sends_.empty(); }

 private:
  static constexpr int kNoPeer = -1;

  struct Buffer {
    Memory memory;
    int64_t capacity = 0;
    int64_t size = 0;  // Once it is sealed.
  };
  struct Peer {
    int rank;
    Buffer filling;
    std::list<Buffer> queue;
    int in_flight = 0;
    bool listed = false;  // In `open_`.
  };
  struct Send {
    int peer;
    Buffer buffer;
  };

  void MakeRoom(int peer, int64_t bytes);
  // Returns whether there was a buffer.
  bool Seal(int peer);
  bool IsLong(const Buffer& buffer) const;
  bool MayStart(int peer, const Buffer& buffer) const;
  void StartSend(int peer, Buffer buffer);
  Buffer Dequeue(int peer);
  void Recycle(Buffer buffer);

  // Each returns whether it found anything to do.
  bool FinishSends();
  bool SendQueued();
  bool DeliverOwn();
  bool ReceiveOne();

  Phase& phase_;
  int level_;
  Deliver deliver_;
  Meeting receiving_;  // Its step is 1 while this rank's wait serves the lane.

  std::vector<Router::Bucket> buckets_;
  std::vector<Peer> peers_;
  int own_ = kNoPeer;
  int long_ = kNoPeer;        // Whose buffer was last made longer than usual, for one message.
  std::vector<int> open_;     // The peers that may have a buffer.
  std::vector<int> waiting_;  // The other ranks that have a queue.
  int64_t queued_ = 0;        // Buffers.

  std::vector<Send> sends_;
  std::vector<MPI_Request> requests_;  // Of `sends_`.
  std::vector<int> completed_;
  int long_sends_ = 0;

  Buffer inbox_;
};

}  // namespace garray::internal

#endif  // GARRAY_EXCHANGE_INTERNAL_LANE_H_
