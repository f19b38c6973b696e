// One rank's share of the records of one file. No MPI.
#ifndef GARRAY_TEXT_INTERNAL_FILE_SHARE_H_
#define GARRAY_TEXT_INTERNAL_FILE_SHARE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "garray/text/line_reader.h"
#include "garray/text/text_options.h"

namespace garray::internal {

struct TextFile {
  int64_t size;
  int64_t seekable;
};

// A share has the records that begin in a range of a plain file. A file that must be decoded has no
// such ranges: each of its ranks decodes all of it, and they take its chunks in turn.
struct FileShare {
  int file;
  int64_t begin = 0;
  int64_t end = LineReader::kNowhere;
  int turn = 0;
  int turns = 1;
  int64_t lines_before = 0;  // Of `begin`, if records are counted in lines.
};

// Lays the files end to end, and cuts them evenly among the ranks. Returns the shares of `rank`.
std::vector<FileShare> SharesOf(std::span<const TextFile> files, int rank, int ranks);

// Takes the first line off `chunk`, and returns it without its ending.
std::string_view TakeLine(std::string_view& chunk);

// How many lines begin in [begin, end). It stops at a fault.
absl::StatusOr<int64_t> CountLines(const std::string& path, int64_t max_line_bytes, int64_t begin,
                                   int64_t end);

class ShareReader {
 public:
  // It borrows `options`.
  ShareReader(LineReader lines, const FileShare& share, const TextOptions& options);

  // As TextReader::Next.
  std::optional<std::string_view> Next();
  // Where the last record begins.
  int64_t record_offset() const { return record_offset_; }

  // Once Next has returned nothing: the fault that made it, if any.
  const LineReader::Fault& fault() const { return fault_ ? fault_ : lines_.fault(); }
  // Reads a file that is decoded to its end, since damage explains any other fault. Returns that.
  LineReader::Fault FindDamage();

 private:
  struct Line {
    std::string_view text;
    int64_t offset;
    bool own;  // A record that begins here is this share's.
  };

  // It is valid until the next.
  std::optional<Line> NextLine();
  bool BeginsRecord(const Line& line) const;
  bool single_lines() const {
    return options_.lines_per_record == 1 && options_.record_start.empty();
  }

  LineReader lines_;
  FileShare share_;
  const TextOptions& options_;

  std::string_view chunk_;  // What is left of it.
  int64_t chunk_offset_ = 0;
  int64_t chunks_ = 0;
  int64_t line_number_;
  std::optional<Line> waiting_;  // It begins the next record.

  std::string record_;
  int64_t record_offset_ = 0;
  LineReader::Fault fault_;
};

}  // namespace garray::internal

#endif  // GARRAY_TEXT_INTERNAL_FILE_SHARE_H_
