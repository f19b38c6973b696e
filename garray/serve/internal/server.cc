#include "garray/serve/internal/server.h"

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "garray/base/internal/element.h"
#include "garray/base/internal/log.h"
#include "garray/base/internal/memory.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/wire.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/tags.h"

namespace garray::internal {

int64_t IncomingRequest::usual_reply_bytes() const {
  return server_->wire_.frames().longest_payload();
}

std::byte* IncomingRequest::Reply(int64_t bytes) {
  const int64_t on_their_way = server_->wire_.long_reply_bytes();
  if (bytes > usual_reply_bytes() && on_their_way > 0 &&
      on_their_way + bytes > server_->most_long_bytes_) {
    return nullptr;
  }
  replied_ = true;
  return server_->AddReply(origin_, record_.call, bytes);
}

bool IncomingRequest::Reply(Bytes reply) {
  std::byte* const room = Reply(std::ssize(reply));
  if (room != nullptr) CopyBytes(reply, room);
  return room != nullptr;
}

bool IncomingRequest::crowded() const {
  return server_->wire_.long_reply_bytes() > server_->most_long_bytes_ / 2;
}

void IncomingRequest::ReplyRegardless(std::initializer_list<Bytes> parts) {
  replied_ = true;
  int64_t bytes = 0;
  for (const Bytes part : parts) bytes += std::ssize(part);
  std::byte* at = server_->AddReply(origin_, record_.call, bytes);
  for (const Bytes part : parts) at = CopyBytes(part, at);
}

bool IncomingRequest::ReceivePut(void* memory, int64_t bytes) {
  if (put_ == MPI_REQUEST_NULL) {
    put_ = server_->wire_.StartReceive(origin_, kPutTag, memory, bytes);
  }
  return Test(put_);
}

void IncomingRequest::SendGet(const void* memory, int64_t bytes) {
  server_->wire_.Adopt(server_->wire_.StartSend(origin_, kGetTag, memory, bytes));
}

void Server::Handle(int origin, const Frame& frame) {
  if (frame.size() == Frame::kHeaderBytes) RetryParked();  // Its origin may be in Client::Settle.
  frame.ForEachRecord([&](const RecordHeader& record, Bytes payload) {
    NoteRequestActivity();
    if (record.verb == kCancelVerb) {
      parked_.remove_if([&](const IncomingRequest& parked) {
        return parked.origin_ == origin &&
               parked.record_.call == LoadBytes<uint64_t>(payload.data());
      });
    } else if (IncomingRequest request(*this, origin, record, payload); !Try(request)) {
      IncomingRequest& parked = parked_.emplace_back(std::move(request));
      parked.copy_.assign(payload.begin(), payload.end());
      parked.payload_ = parked.copy_;
    }
  });
  handled_[origin] = frame.header().number;
  if (replies_ || frame.header().kind == FrameHeader::Kind::kRequestsToAcknowledge) {
    SendReplies(origin);
  }
}

void Server::RetryParked() {
  for (auto request = parked_.begin(); request != parked_.end();) {
    if (!Try(*request)) {
      ++request;
      continue;
    }
    NoteRequestActivity();
    SendReplies(request->origin_);
    request = parked_.erase(request);
  }
}

bool Server::Try(IncomingRequest& request) {
  const auto handler = handlers_.find(request.record_.object);
  if (handler == handlers_.end()) Fatal("a request came for an object that all ranks have freed");
  if (!handler->second(request)) return false;
  if (request.record_.call != 0 && !request.replied_) request.Reply(0);
  return true;
}

std::byte* Server::AddReply(int origin, uint64_t call, int64_t bytes) {
  if (replies_ && replies_.room() < RecordBytes(bytes)) SendReplies(origin);
  if (!replies_) replies_ = wire_.frames().Take(Frame::kHeaderBytes + RecordBytes(bytes));
  return replies_.Append({.call = call, .bytes = static_cast<int32_t>(bytes)});
}

void Server::SendReplies(int origin) {
  Frame frame = replies_ ? std::move(replies_) : wire_.frames().Take();
  frame.header() = {FrameHeader::Kind::kReplies, handled_[origin]};
  wire_.Send(origin, std::move(frame));
}

}  // namespace garray::internal
