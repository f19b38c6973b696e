#ifndef GARRAY_SERVE_INTERNAL_ROUND_TRIP_H_
#define GARRAY_SERVE_INTERNAL_ROUND_TRIP_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "garray/base/internal/element.h"
#include "garray/serve/internal/client.h"
#include "garray/serve/internal/frame.h"

namespace garray::internal {

// One request whose reply a thread waits for. It and its reply may be of any length, and its owner
// may park it. It follows the earlier requests to that owner.
class RoundTrip {
 public:
  // Sends the request, whose payload is `parts` end to end.
  RoundTrip(Client& client, const Address& to, std::initializer_list<Bytes> parts);
  RoundTrip(const RoundTrip&) = delete;
  RoundTrip& operator=(const RoundTrip&) = delete;
  // Waits for the reply, unless the call was cancelled.
  ~RoundTrip() { Wait(); }

  // For a wait, which must answer requests between its polls.
  bool Answered() const;
  // Returns the reply, once it has come. Throws std::bad_alloc if there was no memory for it.
  Bytes Await() const;
  // The first bytes of a reply that has come, which need no memory.
  template <class T>
  T Head() const {
    static_assert(sizeof(T) <= kHeadBytes);
    return LoadBytes<T>(reply_.data());
  }

  // Withdraws the request if it is parked. Returns false if it has been answered instead.
  bool Cancel();

 private:
  static constexpr size_t kHeadBytes = 8;  // An empty string has room for them.

  enum class State : uint8_t { kSent, kAnswered, kOutOfMemory, kCancelled };

  void Wait() const;

  Client& client_;
  int rank_;
  uint64_t number_ = 0;
  // Under the MpiLock, until the reply has come.
  State state_ = State::kSent;
  std::string reply_;
};

}  // namespace garray::internal

#endif  // GARRAY_SERVE_INTERNAL_ROUND_TRIP_H_
