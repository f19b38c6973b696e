// Cuts a text into chunks of whole lines. A line ends in LF, CRLF or CR.
#ifndef GARRAY_GRAPH_FILES_INTERNAL_LINE_READER_H_
#define GARRAY_GRAPH_FILES_INTERNAL_LINE_READER_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "garray/graph/files/internal/byte_source.h"

namespace garray::graph_internal {

inline constexpr int64_t kNowhere = std::numeric_limits<int64_t>::max();

// What is wrong with a text, and where.
struct Fault {
  int64_t offset = kNowhere;  // Of a byte in the line.
  std::string cause;
  absl::StatusCode code = absl::StatusCode::kInvalidArgument;

  explicit operator bool() const { return offset != kNowhere; }
};

class LineReader {
 public:
  // Reads the lines whose first byte is in [begin, end). A line over `max_line` bytes, which is at
  // least a block, is a fault.
  LineReader(ByteSource& source, int64_t max_line, int64_t begin = 0, int64_t end = kNowhere);

  // The next lines, each with an ending, valid until the next call. Empty at the end or a fault.
  std::string_view Next();

  // Where the chunk that Next returned begins in the text.
  int64_t offset() const { return offset_; }
  const Fault& fault() const { return fault_; }

 private:
  // Drops the last chunk and makes buffer_[0, size_) the next one, which may reach beyond end_.
  void Advance();

  ByteSource& source_;
  const int64_t max_line_;
  const int64_t end_;
  int64_t offset_;
  bool in_earlier_line_;
  std::string buffer_;
  size_t size_ = 0;
  Fault fault_;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_FILES_INTERNAL_LINE_READER_H_
