#include "garray/serve/internal/frame.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

std::unique_ptr<std::byte[]> AllocateFrame(int64_t bytes) {
  constexpr int64_t kSlack = 32;
  return std::make_unique_for_overwrite<std::byte[]>(bytes + kSlack);
}

}  // namespace

Frame& Frame::operator=(Frame&& other) noexcept {
  Frame taken(std::move(other));
  std::swap(memory_, taken.memory_);
  std::swap(size_, taken.size_);
  std::swap(capacity_, taken.capacity_);
  std::swap(pool_, taken.pool_);
  return *this;
}

Frame::~Frame() {
  if (memory_ == nullptr || capacity_ != pool_->frame_bytes_) return;
  const MpiLock lock;
  if (pool_->free_.size() < pool_->free_.capacity()) pool_->free_.push_back(std::move(memory_));
}

std::byte* Frame::Append(const RecordHeader& record) {
  std::byte* const payload = next_payload();
  std::memcpy(data() + size_, &record, sizeof(record));
  size_ += RecordBytes(record.bytes);
  return payload;
}

FramePool::FramePool(int64_t frame_bytes, int64_t kept) : frame_bytes_(frame_bytes), free_(kept) {
  for (auto& memory : free_) memory = AllocateFrame(frame_bytes);
}

Frame FramePool::Take(int64_t bytes) {
  const MpiLock lock;
  Frame frame;
  frame.pool_ = this;
  frame.capacity_ = std::max(bytes, frame_bytes_);
  if (bytes > frame_bytes_ || free_.empty()) {
    frame.memory_ = AllocateFrame(frame.capacity_);
  } else {
    frame.memory_ = std::move(free_.back());
    free_.pop_back();
  }
  return frame;
}

}  // namespace garray::internal
