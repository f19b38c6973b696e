// The text of a file as a stream of bytes: unpacked if it is gzip, and UTF-8 if it is UTF-16.
#ifndef GARRAY_TEXT_INTERNAL_BYTE_SOURCE_H_
#define GARRAY_TEXT_INTERNAL_BYTE_SOURCE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace garray::internal {

class ByteSource {
 public:
  static constexpr size_t kBlockSize = size_t{64} << 10;

  // Fails, naming the cause, for what is not a regular file or is packed in another way.
  static absl::StatusOr<std::unique_ptr<ByteSource>> Open(const std::string& path);

  virtual ~ByteSource() = default;

  // The next bytes, up to a block; the same ones whenever the file is read in the same way. Empty
  // at the end, which damage() may have brought early.
  std::string_view Peek();
  void Consume(size_t count) { ready_.remove_prefix(count); }
  // Moves to `offset` of the text. Call it before consuming anything.
  virtual void SkipTo(int64_t offset);

  // Whether the text is the file's own bytes, so that SkipTo costs nothing.
  bool seekable() const { return input_ == nullptr; }
  int64_t file_size() const { return seekable() ? file_size_ : input_->file_size(); }
  int64_t file_offset() const { return seekable() ? file_offset_ : input_->file_offset(); }
  const std::string& damage() const {
    return seekable() || input_->damage().empty() ? damage_ : input_->damage();
  }

 protected:
  explicit ByteSource(std::unique_ptr<ByteSource> input) : input_(std::move(input)) {}

  // Writes further bytes into `room` and returns how many: none only at the end, or with damage_.
  virtual size_t Fill(std::span<char> room) = 0;

  const std::unique_ptr<ByteSource> input_;  // What this source decodes; null for the file itself.
  std::string_view ready_;
  std::string damage_;
  int64_t file_size_ = 0;
  int64_t file_offset_ = 0;

 private:
  std::vector<char> block_ = std::vector<char>(kBlockSize);
};

}  // namespace garray::internal

#endif  // GARRAY_TEXT_INTERNAL_BYTE_SOURCE_H_
