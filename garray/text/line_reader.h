#ifndef GARRAY_TEXT_LINE_READER_H_
#define GARRAY_TEXT_LINE_READER_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace garray {

namespace internal {
class ByteSource;
}  // namespace internal

// One process's view of a text file, in chunks of whole lines. It needs no team; TextReader, which
// most programs want, and the graph readers are built on it.
//
// The file may be gzip, or UTF-16 with a byte-order mark. Its *text* is then what that decodes to,
// as UTF-8, and offsets count bytes of that. A line ends in LF, CRLF or CR.
class LineReader {
 public:
  static constexpr int64_t kNowhere = std::numeric_limits<int64_t>::max();

  // What is wrong with a text, and where.
  struct Fault {
    explicit operator bool() const { return offset != kNowhere; }

    int64_t offset = kNowhere;  // Of a byte in the line.
    std::string cause;
    absl::StatusCode code = absl::StatusCode::kInvalidArgument;
  };

  // A longer line than `max_line_bytes`, which is at least 64 KiB, is a fault. Fails, naming the
  // cause, for what is not a regular file, or is packed in another way.
  static absl::StatusOr<LineReader> Open(const std::string& path, int64_t max_line_bytes);

  LineReader(LineReader&& other) noexcept;
  LineReader& operator=(LineReader&& other) noexcept;
  ~LineReader();

  // Whether the text is the file's own bytes. Otherwise a reader decodes all that it skips.
  bool seekable() const;
  int64_t file_size() const;
  // How much of the file has been read.
  int64_t file_offset() const;

  // ---- Before the first Next. ----

  // Up to 64 KiB of the start of the text.
  std::string_view Peek();
  // Confines it to the lines whose first byte is in [begin, end).
  void Confine(int64_t begin, int64_t end);

  // ---- Reading. ----

  // The next lines, each with an ending, valid until the next call. Empty at the end or a fault.
  // The chunks of a range are the same on every process. A UTF-8 byte-order mark is left in.
  std::string_view Next();
  // Where the chunk that Next returned begins.
  int64_t offset() const { return offset_; }

  const Fault& fault() const { return fault_; }
  // Whether that fault is damage to the file, such as a wrong checksum. It may show long after the
  // first garbled line.
  bool damaged() const;

 private:
  LineReader(std::unique_ptr<internal::ByteSource> source, int64_t max_line_bytes);

  // Drops the last chunk and makes buffer_[0, size_) the next one, which may reach beyond end_.
  void Advance();

  std::unique_ptr<internal::ByteSource> source_;
  int64_t max_line_;
  int64_t end_ = kNowhere;
  int64_t offset_ = 0;
  bool in_earlier_line_ = false;
  std::string buffer_;
  size_t size_ = 0;
  Fault fault_;
};

}  // namespace garray

#endif  // GARRAY_TEXT_LINE_READER_H_
