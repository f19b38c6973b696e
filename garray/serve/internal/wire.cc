#include "garray/serve/internal/wire.h"

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "garray/serve/internal/frame.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/tags.h"

namespace garray::internal {

Wire::~Wire() {
  for (MPI_Request& send : sends_) Await(send);
}

MPI_Request Wire::StartSend(int rank, Tag tag, const void* memory, int64_t bytes) const {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(memory, static_cast<int>(bytes), MPI_BYTE, rank, tag, comm_, &request);
  return request;
}

MPI_Request Wire::StartReceive(int rank, Tag tag, void* memory, int64_t bytes) const {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(memory, static_cast<int>(bytes), MPI_BYTE, rank, tag, comm_, &request);
  return request;
}

void Wire::Send(int rank, Frame frame) {
  if (frame.size() <= frames_.frame_bytes() || frame.header().kind == FrameHeader::Kind::kReplies) {
    return Send(rank, std::move(frame), kFrameTag);
  }
  Frame notice = frames_.Take();
  notice.header() = {FrameHeader::Kind::kLongRequestFollows, frame.size()};
  Send(rank, std::move(notice), kFrameTag);
  Send(rank, std::move(frame), kLongRequestTag);
}

void Wire::Send(int rank, Frame frame, Tag tag) {
  MPI_Request send = StartSend(rank, tag, frame.data(), frame.size());
  if (!Test(send)) Keep(send, std::move(frame));
}

void Wire::Keep(MPI_Request send, Frame frame) {
  long_reply_bytes_ += LongReplyBytesOf(frame);
  sending_.push_back(std::move(frame));
  sends_.push_back(send);
}

int64_t Wire::LongReplyBytesOf(const Frame& frame) const {
  const bool is_long = frame.size() > frames_.frame_bytes();
  return is_long && frame.header().kind == FrameHeader::Kind::kReplies ? frame.size() : 0;
}

bool Wire::Poll(absl::FunctionRef<void(int source, const Frame& frame)> deliver) {
  bool found = Probe();
  if (!arriving_.empty()) found |= Deliver(deliver);
  if (!sends_.empty()) ForgetFinishedSends();
  return found;
}

bool Wire::Probe() {
  int found = 0;
  MPI_Status status;
  MPI_Iprobe(MPI_ANY_SOURCE, kFrameTag, comm_, &found, &status);
  if (found == 0) return false;
  int bytes = 0;
  MPI_Get_count(&status, MPI_BYTE, &bytes);
  Frame frame = frames_.Take(bytes);
  frame.set_size(bytes);
  receives_.push_back(StartReceive(status.MPI_SOURCE, kFrameTag, frame.data(), bytes));
  arriving_.push_back({status.MPI_SOURCE, std::move(frame)});
  return true;
}

bool Wire::IsReady(size_t i) {
  if (receives_[i] != MPI_REQUEST_NULL) return false;
  auto& [source, frame, is_long_request] = arriving_[i];
  if (frame.header().kind != FrameHeader::Kind::kLongRequestFollows) {
    return holds_back_frames == nullptr || !holds_back_frames(source);
  }
  if (!receiving_long_) {
    const int64_t bytes = frame.header().number;
    frame = frames_.Take(bytes);
    frame.set_size(bytes);
    receives_[i] = StartReceive(source, kLongRequestTag, frame.data(), bytes);
    receiving_long_ = is_long_request = true;
  }
  return false;
}

bool Wire::Deliver(absl::FunctionRef<void(int source, const Frame& frame)> deliver) {
  TestAll(receives_);
  absl::InlinedVector<int, 8> waiting;  // The sources with a frame that must go first.
  size_t kept = 0;
  for (size_t i = 0; i < arriving_.size(); ++i) {
    const int source = arriving_[i].source;
    const bool behind = std::ranges::count(waiting, source) > 0;
    if (behind || !IsReady(i)) {
      if (!behind) waiting.push_back(source);
      receives_[kept] = receives_[i];
      std::swap(arriving_[kept++], arriving_[i]);
      continue;
    }
    const Frame frame = std::move(arriving_[i].frame);
    if (arriving_[i].is_long_request) receiving_long_ = false;
    deliver(source, frame);
  }
  const bool delivered = kept < arriving_.size();
  receives_.resize(kept);
  arriving_.resize(kept);
  return delivered;
}

void Wire::ForgetFinishedSends() {
  TestAll(sends_);
  for (size_t i = sends_.size(); i-- > 0;) {
    if (sends_[i] != MPI_REQUEST_NULL) continue;
    long_reply_bytes_ -= LongReplyBytesOf(sending_[i]);
    sends_[i] = sends_.back();
    std::swap(sending_[i], sending_.back());
    sends_.pop_back();
    sending_.pop_back();
  }
}

void Wire::TestAll(std::vector<MPI_Request>& requests) {
  scratch_.resize(requests.size());
  int finished = 0;
  MPI_Testsome(static_cast<int>(requests.size()), requests.data(), &finished, scratch_.data(),
               MPI_STATUSES_IGNORE);
}

}  // namespace garray::internal
