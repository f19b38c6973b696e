#include "garray/text/internal/file_share.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/status_macros.h"
#include "garray/text/line_reader.h"
#include "garray/text/text_options.h"

namespace garray::internal {

std::vector<FileShare> SharesOf(std::span<const TextFile> files, int rank, int ranks) {
  int64_t total = 0;
  for (const TextFile& file : files) total += file.size;
  const int64_t each = (total / ranks) + 1;
  std::vector<FileShare> shares;
  int64_t start = 0;
  for (int file = 0; file < std::ssize(files); start += files[file++].size) {
    const int64_t size = files[file].size;
    if (files[file].seekable != 0) {
      const int64_t begin = std::max<int64_t>((each * rank) - start, 0);
      const int64_t end = std::min((each * (rank + 1)) - start, size);
      if (begin < end) shares.push_back({file, begin, end});
      continue;
    }
    // It goes to the ranks whose middles it covers, or else to the one that covers its own middle.
    const auto ranks_before = [&](int64_t at) {
      return static_cast<int>(std::min<int64_t>((at + (each / 2)) / each, ranks));
    };
    int first = ranks_before(start);
    int count = ranks_before(start + size) - first;
    if (count == 0) {
      first = static_cast<int>((start + (size / 2)) / each);
      count = 1;
    }
    if (rank >= first && rank < first + count) {
      shares.push_back({.file = file, .turn = rank - first, .turns = count});
    }
  }
  return shares;
}

// It looks for each ending in steps, so that a text with only one kind is not searched to its end.
std::string_view TakeLine(std::string_view& chunk) {
  constexpr size_t kStep = 512;
  size_t end = 0;
  for (size_t found = kStep; found == kStep; end += found) {
    std::string_view part = chunk.substr(end, kStep);
    part = part.substr(0, part.find('\n'));
    found = std::min(part.find('\r'), part.size());
  }
  const std::string_view line = chunk.substr(0, end);
  chunk.remove_prefix(end + (chunk.substr(end).starts_with("\r\n") ? 2 : 1));
  return line;
}

absl::StatusOr<int64_t> CountLines(const std::string& path, int64_t max_line_bytes, int64_t begin,
                                   int64_t end) {
  GARRAY_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(path, max_line_bytes));
  lines.Confine(begin, end);
  int64_t count = 0;
  for (std::string_view chunk; !(chunk = lines.Next()).empty();) {
    for (; !chunk.empty(); ++count) TakeLine(chunk);
  }
  return count;
}

ShareReader::ShareReader(LineReader lines, const FileShare& share, const TextOptions& options)
    : lines_(std::move(lines)), share_(share), options_(options), line_number_(share.lines_before) {
  // The last record may reach beyond the range.
  lines_.Confine(share.begin, single_lines() ? share.end : LineReader::kNowhere);
}

std::optional<ShareReader::Line> ShareReader::NextLine() {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const auto own_turn = [&] { return (chunks_ - 1) % share_.turns == share_.turn; };
  while (chunk_.empty()) {
    chunk_ = lines_.Next();
    chunk_offset_ = lines_.offset();
    ++chunks_;
    if (chunk_.empty()) return std::nullopt;
    if (single_lines() && !own_turn()) chunk_ = {};
  }
  const int64_t offset = chunk_offset_;
  const size_t before = chunk_.size();
  std::string_view text = TakeLine(chunk_);
  chunk_offset_ += static_cast<int64_t>(before - chunk_.size());
  if (offset == 0 && text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  ++line_number_;
  return Line{text, offset, offset < share_.end && (share_.turns == 1 || own_turn())};
}

// Of the last line that was taken.
bool ShareReader::BeginsRecord(const Line& line) const {
  if (options_.record_start.empty()) return (line_number_ - 1) % options_.lines_per_record == 0;
  return line.offset == 0 || line.text.starts_with(options_.record_start);
}

std::optional<std::string_view> ShareReader::Next() {
  while (const std::optional<Line> first = waiting_ ? std::exchange(waiting_, {}) : NextLine()) {
    record_offset_ = first->offset;
    if (single_lines()) return first->text;
    if (first->offset >= share_.end) break;
    if (!first->own || !BeginsRecord(*first)) continue;
    record_ = first->text;
    while ((waiting_ = NextLine()) && !BeginsRecord(*waiting_)) {
      if (std::ssize(record_) + 1 + std::ssize(waiting_->text) > options_.max_record_bytes) {
        fault_ = {record_offset_, absl::StrCat("the record is longer than the limit of ",
                                               options_.max_record_bytes, " bytes")};
        return std::nullopt;
      }
      (record_ += '\n') += waiting_->text;
    }
    if (lines_.fault()) break;
    if (record_.find_first_not_of("\n \t") != std::string::npos) return record_;
  }
  return std::nullopt;
}

LineReader::Fault ShareReader::FindDamage() {
  while (!lines_.seekable() && !lines_.Next().empty()) {
  }
  return lines_.damaged() ? lines_.fault() : LineReader::Fault();
}

}  // namespace garray::internal
