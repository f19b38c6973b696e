// A frame is one message of the served transport: a header, and then requests or replies, each a
// header and its payload. Headers and payloads start at multiples of 8 bytes.
#ifndef GARRAY_SERVE_INTERNAL_FRAME_H_
#define GARRAY_SERVE_INTERNAL_FRAME_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "garray/base/internal/memory.h"

namespace garray::internal {

using Bytes = std::span<const std::byte>;

template <class T>
Bytes BytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

struct FrameHeader {
  enum class Kind : int64_t { kRequests, kRequestsToAcknowledge, kReplies, kLongRequestFollows };

  Kind kind;
  // An origin numbers its frames to each owner from 1. Replies carry the number of the last frame
  // that the owner has handled, which acknowledges all up to that. The notice of a long request
  // carries its length.
  int64_t number;
};

struct RecordHeader {
  uint64_t object;
  uint64_t call;  // Pairs a reply with its request. It is 0 if no reply is wanted.
  int32_t bytes;  // Of the payload.
  int32_t verb;   // What the object is to do.
};

// Withdraws the parked request whose `call` is the payload.
inline constexpr int32_t kCancelVerb = -1;

// What a record with so many bytes of payload takes in a frame.
constexpr int64_t RecordBytes(int64_t payload) {
  return int64_t{sizeof(RecordHeader)} + RoundUp(payload, 8);
}

class FramePool;

// Memory for a frame, which it gives back to its pool. A few words past its end may be touched.
class Frame {
 public:
  static constexpr int64_t kHeaderBytes = sizeof(FrameHeader);

  Frame() = default;
  Frame(Frame&& other) noexcept = default;
  Frame& operator=(Frame&& other) noexcept;
  ~Frame();

  explicit operator bool() const { return memory_ != nullptr; }
  std::byte* data() const { return memory_.get(); }
  int64_t size() const { return size_; }
  int64_t room() const { return capacity_ - size_; }
  void set_size(int64_t size) { size_ = size; }

  FrameHeader& header() const { return *reinterpret_cast<FrameHeader*>(data()); }
  // Where the payload of the next record goes.
  std::byte* next_payload() const { return data() + size_ + sizeof(RecordHeader); }
  // Adds a record that fits, and returns its payload.
  std::byte* Append(const RecordHeader& record);

  // Calls `visit(record, payload)` for each.
  template <class Visit>
  void ForEachRecord(Visit visit) const {
    for (int64_t at = kHeaderBytes; at < size_;) {
      const auto& record = *reinterpret_cast<const RecordHeader*>(data() + at);
      visit(record, Bytes(data() + at + sizeof(record), record.bytes));
      at += RecordBytes(record.bytes);
    }
  }

 private:
  friend class FramePool;

  std::unique_ptr<std::byte[]> memory_;
  int64_t size_ = kHeaderBytes;
  int64_t capacity_ = 0;
  FramePool* pool_ = nullptr;
};

// Keeps some frames of the usual size, since fresh memory costs page faults. Any thread may call
// it.
class FramePool {
 public:
  // Starts with `kept` frames, and keeps no more.
  FramePool(int64_t frame_bytes, int64_t kept);

  int64_t frame_bytes() const { return frame_bytes_; }
  // The longest payload that a usual frame holds.
  int64_t longest_payload() const { return frame_bytes_ - Frame::kHeaderBytes - RecordBytes(0); }

  // An empty frame of the usual size, or a long one if that is less than `bytes`.
  Frame Take(int64_t bytes = 0);

 private:
  friend class Frame;

  int64_t frame_bytes_;
  std::vector<std::unique_ptr<std::byte[]>> free_;  // Under the MpiLock.
};

}  // namespace garray::internal

#endif  // GARRAY_SERVE_INTERNAL_FRAME_H_
