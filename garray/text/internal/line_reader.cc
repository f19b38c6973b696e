#include "garray/text/line_reader.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/text/internal/byte_source.h"

namespace garray {
namespace {

constexpr std::string_view kEndings = "\r\n";

// The size of `lines` up to the end of the line that holds byte `index`.
size_t EndOfLine(std::string_view lines, size_t index) {
  const size_t ending = lines.find_first_of(kEndings, index);
  return ending + (lines.substr(ending).starts_with("\r\n") ? 2 : 1);
}

}  // namespace

absl::StatusOr<LineReader> LineReader::Open(const std::string& path, int64_t max_line_bytes) {
  auto source = internal::ByteSource::Open(path);
  if (!source.ok()) return source.status();
  return LineReader(*std::move(source), max_line_bytes);
}

LineReader::LineReader(std::unique_ptr<internal::ByteSource> source, int64_t max_line_bytes)
    : source_(std::move(source)),
      max_line_(std::max<int64_t>(max_line_bytes, internal::ByteSource::kBlockSize)) {}

LineReader::LineReader(LineReader&& other) noexcept = default;
LineReader& LineReader::operator=(LineReader&& other) noexcept = default;
LineReader::~LineReader() = default;

bool LineReader::seekable() const { return source_->seekable(); }

int64_t LineReader::file_size() const { return source_->file_size(); }

int64_t LineReader::file_offset() const { return source_->file_offset(); }

bool LineReader::damaged() const { return fault_ && fault_.cause == source_->damage(); }

std::string_view LineReader::Peek() { return source_->Peek(); }

void LineReader::Confine(int64_t begin, int64_t end) {
  end_ = end;
  offset_ = std::max<int64_t>(begin - 1, 0);
  in_earlier_line_ = begin > 0;
  source_->SkipTo(offset_);
}

std::string_view LineReader::Next() {
  Advance();
  if (in_earlier_line_ && size_ > 0) {
    in_earlier_line_ = false;
    const size_t skipped = EndOfLine(buffer_, 0);
    buffer_.erase(0, skipped);
    offset_ += static_cast<int64_t>(skipped);
    size_ -= skipped;
    if (size_ == 0 || offset_ >= end_) Advance();
  }
  if (size_ > 0 && end_ - offset_ < static_cast<int64_t>(size_)) {
    size_ = EndOfLine(buffer_, static_cast<size_t>(end_ - offset_ - 1));
  }
  return {buffer_.data(), size_};
}

void LineReader::Advance() {
  buffer_.erase(0, size_);
  offset_ += static_cast<int64_t>(size_);
  size_ = 0;
  // The buffer has no line ending before `searched`.
  for (size_t searched = 0; offset_ < end_ && !fault_; searched = buffer_.size() - 1) {
    const std::string_view block = source_->Peek();
    buffer_.append(block);
    source_->Consume(block.size());
    if (block.empty() && !source_->damage().empty()) {
      fault_ = {offset_ + std::ssize(buffer_), source_->damage()};
      return;
    }
    if (buffer_.empty()) return;
    if (block.empty() && buffer_.back() != '\n') buffer_ += '\n';

    std::string_view fresh = std::string_view(buffer_).substr(searched);
    if (fresh.ends_with('\r')) fresh.remove_suffix(1);  // It may be half of a CRLF.
    const size_t first = fresh.find_first_of(kEndings);
    if (static_cast<int64_t>(searched + std::min(first, fresh.size())) > max_line_) {
      fault_ = {offset_,
                absl::StrCat("the line is longer than the limit of ", max_line_, " bytes")};
    } else if (first != std::string_view::npos) {
      size_ = searched + fresh.find_last_of(kEndings) + 1;
      return;
    }
  }
}

}  // namespace garray
