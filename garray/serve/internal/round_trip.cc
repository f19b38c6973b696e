#include "garray/serve/internal/round_trip.h"

#include <initializer_list>
#include <new>
#include <span>
#include <string_view>

#include "garray/base/internal/catch.h"
#include "garray/serve/internal/client.h"
#include "garray/serve/internal/frame.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

RoundTrip::RoundTrip(Client& client, const Address& to, std::initializer_list<Bytes> parts)
    : client_(client), rank_(to.rank) {
  const MpiLock lock;
  number_ = client.StartCall(to, parts, [this](Bytes reply) {
    const std::string_view bytes(reinterpret_cast<const char*>(reply.data()), reply.size());
    reply_ = bytes.substr(0, kHeadBytes);
    state_ =
        CatchOutOfMemory([&] { reply_ = bytes; }).ok() ? State::kAnswered : State::kOutOfMemory;
  });
}

bool RoundTrip::Answered() const {
  const MpiLock lock;
  if (state_ == State::kSent) client_.NoteWaiting(rank_);
  return state_ != State::kSent;
}

void RoundTrip::Wait() const {
  WaitForTransfer([this] { return Answered(); });
}

Bytes RoundTrip::Await() const {
  Wait();
  if (state_ == State::kOutOfMemory) throw std::bad_alloc();
  return std::as_bytes(std::span(reply_));
}

bool RoundTrip::Cancel() {
  const MpiLock lock;
  if (state_ == State::kSent) client_.Cancel(rank_, number_);
  if (state_ == State::kSent) state_ = State::kCancelled;
  return state_ == State::kCancelled;
}

}  // namespace garray::internal
