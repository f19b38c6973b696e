// The owner's side of the served transport.
#ifndef GARRAY_SERVE_INTERNAL_SERVER_H_
#define GARRAY_SERVE_INTERNAL_SERVER_H_

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <list>
#include <unordered_map>
#include <utility>
#include <vector>

#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/wire.h"

namespace garray::internal {

class Server;

// A request, as its handler sees it.
class IncomingRequest {
 public:
  int verb() const { return record_.verb; }
  Bytes payload() const { return payload_; }
  // The longest reply that fits a usual frame.
  int64_t usual_reply_bytes() const;

  // Room for the reply, which the handler fills before it returns true. Without this call the reply
  // is empty. For a longer one than usual it is null while too many such are on their way.
  std::byte* Reply(int64_t bytes);
  // The same, filled. Returns whether there was room.
  bool Reply(Bytes reply);

  // For a handler that learns the length of its reply only once it has acted. It may first ask
  // whether too many long ones are on their way.
  bool crowded() const;
  void ReplyRegardless(std::initializer_list<Bytes> parts);

  // The owner's halves of Client::Transfer. The first returns whether the bytes have arrived.
  bool ReceivePut(void* memory, int64_t bytes);
  void SendGet(const void* memory, int64_t bytes);

 private:
  friend class Server;

  IncomingRequest(Server& server, int origin, const RecordHeader& record, Bytes payload)
      : server_(&server), origin_(origin), record_(record), payload_(payload) {}

  Server* server_;
  int origin_;
  RecordHeader record_;
  Bytes payload_;
  std::vector<std::byte> copy_;  // Of the payload, once it is parked.
  MPI_Request put_ = MPI_REQUEST_NULL;
  bool replied_ = false;
};

// Applies a request and returns true, or changes nothing and returns false. The request is then
// *parked*: it is tried again at each poll, and later ones pass it. Only a request whose origin
// waits for its reply is ever parked. A handler never blocks, sends a request or throws, and may
// run on any thread.
using Handler = std::function<bool(IncomingRequest& request)>;

// Hands each request to its object's handler, in the order of its origin, and sends the replies.
// Every call needs the MpiLock.
class Server {
 public:
  // Long replies wait while `most_long_bytes` of others are on their way.
  Server(Wire& wire, int ranks, int64_t most_long_bytes)
      : wire_(wire), most_long_bytes_(most_long_bytes), handled_(ranks) {}

  // Requests for `object` may come from the first call until the second.
  void Add(uint64_t object, Handler handler) { handlers_[object] = std::move(handler); }
  void Remove(uint64_t object) { handlers_.erase(object); }

  void Handle(int origin, const Frame& frame);
  void RetryParked();
  void DropParked() { parked_.clear(); }

 private:
  friend class IncomingRequest;

  bool Try(IncomingRequest& request);
  std::byte* AddReply(int origin, uint64_t call, int64_t bytes);
  // Sends those that have been added, or with none a bare acknowledgement.
  void SendReplies(int origin);

  Wire& wire_;
  int64_t most_long_bytes_;
  std::unordered_map<uint64_t, Handler> handlers_;
  std::vector<int64_t> handled_;  // By origin: the number of its last frame.
  std::list<IncomingRequest> parked_;
  Frame replies_;  // For the origin that is being served.
};

}  // namespace garray::internal

#endif  // GARRAY_SERVE_INTERNAL_SERVER_H_
