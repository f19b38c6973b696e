#include "garray/text/internal/byte_source.h"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <new>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace garray::internal {
namespace {

constexpr size_t kLongestCharacter = 4;  // In bytes, in UTF-8 and in UTF-16.

// What a file that begins with `start` is, in words that follow "is", or null if it may be text.
const char* ForeignBinaryFormat(std::string_view start) {
  using std::string_view_literals::operator""sv;
  constexpr struct {
    size_t offset;
    std::string_view magic;
    const char* name;
  } kFormats[] = {
      {0, "PK\3\4", "a zip archive or a spreadsheet"},
      {0, "\xD0\xCF\x11\xE0", "an Excel spreadsheet or another Office document"},
      {0, "7z\xBC\xAF", "a 7z archive"},
      {0, "Rar!\x1A", "a RAR archive"},
      {257, "ustar\0"sv, "a tar archive"},
      {257, "ustar  \0"sv, "a tar archive"},
      {4, "1AY&SY", "compressed with bzip2"},
      {0, "\3757zXZ\0"sv, "compressed with xz"},
      {0, "\x28\xB5\x2F\xFD", "compressed with zstd"},
      {0, "\x04\x22\x4D\x18", "compressed with lz4"},
      {0, "\x1F\x9D", "compressed with Unix's compress"},
      {0, "\x1F\x8B", "compressed with gzip twice"},
      {0, "PAR1\x15", "a Parquet file"},
      {0, "ARROW1\0"sv, "an Arrow or Feather file"},
      {0, "\x93NUMPY", "a NumPy array"},
      {0, "\x80\x04\x95", "a Python pickle"},
      {0, "\x80\x05\x95", "a Python pickle"},
      {10, " MAT-file", "a MATLAB file"},
      {0, "SQLite format 3\0"sv, "an SQLite database"},
      {0, "\xE2\x9B\xBE gt", "in graph-tool's format"},
  };
  for (const auto& [offset, magic, name] : kFormats) {
    if (offset < start.size() && start.substr(offset).starts_with(magic)) return name;
  }
  return nullptr;
}

class TextOfFile final : public ByteSource {
 public:
  TextOfFile(std::ifstream file, int64_t size) : ByteSource(nullptr), file_(std::move(file)) {
    file_size_ = size;
  }

  void SkipTo(int64_t offset) override {
    ready_ = {};
    file_offset_ = offset;
    file_.seekg(offset);
  }

 private:
  size_t Fill(std::span<char> room) override {
    const int64_t wanted = std::clamp<int64_t>(file_size_ - file_offset_, 0, std::ssize(room));
    if (!file_.read(room.data(), wanted))
      damage_ = "the file shrank, or cannot be read any further";
    file_offset_ += file_.gcount();
    return static_cast<size_t>(file_.gcount());
  }

  std::ifstream file_;
};

// Uses inflate because gzread takes a damaged later member for the end of the file.
class Gzip final : public ByteSource {
 public:
  explicit Gzip(std::unique_ptr<ByteSource> input) : ByteSource(std::move(input)) {
    constexpr int kGzipWrapper = 16;
    const int result = inflateInit2(&stream_, kGzipWrapper + MAX_WBITS);
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    if (result != Z_OK) damage_ = "zlib cannot start";
  }
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  size_t Fill(std::span<char> room) override {
    stream_.next_out = reinterpret_cast<Bytef*>(room.data());
    stream_.avail_out = static_cast<uInt>(room.size());
    while (stream_.avail_out > 0 && damage_.empty()) {
      const std::string_view packed = input_->Peek();
      // After a whole member the file may end, or be padded with zeros to a block's size.
      if (stream_.total_in == 0 && packed.empty()) break;
      if (stream_.total_in == 0 && packed.front() == '\0') {
        input_->Consume(std::min(packed.find_first_not_of('\0'), packed.size()));
        continue;
      }
      stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
      stream_.avail_in = static_cast<uInt>(packed.size());
      const int result = inflate(&stream_, Z_NO_FLUSH);
      input_->Consume(packed.size() - stream_.avail_in);
      if (result == Z_STREAM_END) {
        inflateReset(&stream_);
      } else if (result == Z_MEM_ERROR) {
        throw std::bad_alloc();
      } else if (result == Z_BUF_ERROR) {
        damage_ = "the gzip data is truncated";
      } else if (result != Z_OK) {
        damage_ = absl::StrCat("the gzip data is corrupt (",
                               stream_.msg != nullptr ? stream_.msg : zError(result), ")");
      }
    }
    return room.size() - stream_.avail_out;
  }

  z_stream stream_ = {};
};

class Utf16 final : public ByteSource {
 public:
  explicit Utf16(std::unique_ptr<ByteSource> input) : ByteSource(std::move(input)) {
    if (!opened()) {
      damage_ =
          "the decoder for UTF-16 cannot be loaded: this system has none, or the process is out of "
          "memory or file descriptors; save the file as UTF-8";
    }
  }
  ~Utf16() override {
    if (opened()) iconv_close(converter_);
  }

 private:
  bool opened() const { return reinterpret_cast<intptr_t>(converter_) != -1; }

  size_t Fill(std::span<char> room) override {
    char* out = room.data();
    size_t out_left = room.size();
    while (out_left >= kLongestCharacter && damage_.empty()) {
      const std::string_view wide = input_->Peek();
      if (wide.empty()) break;
      char* in = const_cast<char*>(wide.data());
      size_t in_left = wide.size();
      iconv(converter_, &in, &in_left, &out, &out_left);
      input_->Consume(wide.size() - in_left);
      if (in_left == wide.size()) damage_ = "the UTF-16 text is truncated or corrupt";
    }
    return room.size() - out_left;
  }

  iconv_t converter_ = iconv_open("UTF-8", "UTF-16");
};

}  // namespace

absl::StatusOr<std::unique_ptr<ByteSource>> ByteSource::Open(const std::string& path) {
  std::error_code error;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path, error));
  if (error == std::errc::not_supported) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, " is not a regular file; the ranks cannot share a pipe, so save its data first"));
  }
  if (error) return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot read ", path));
  std::ifstream file(path, std::ios::binary);
  if (!file) return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path));

  std::unique_ptr<ByteSource> source = std::make_unique<TextOfFile>(std::move(file), size);
  if (source->Peek().starts_with("\x1F\x8B")) source = std::make_unique<Gzip>(std::move(source));
  const std::string_view start = source->Peek();
  if (start.starts_with("\x89HDF")) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, " is an HDF5 file, and not text; if garray saved it, load it as a checkpoint"));
  }
  if (const char* format = ForeignBinaryFormat(start)) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " is ", format,
                     ", which garray does not read; extract or export it as plain text or gzip"));
  }
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    source = std::make_unique<Utf16>(std::move(source));
  }
  return source;
}

std::string_view ByteSource::Peek() {
  if (ready_.size() < kLongestCharacter && damage_.empty()) {
    const size_t kept = ready_.size();
    std::ranges::copy(std::string(ready_), block_.begin());  // The two may overlap.
    ready_ = {block_.data(), kept + Fill(std::span(block_).subspan(kept))};
  }
  return ready_;
}

void ByteSource::SkipTo(int64_t offset) {
  for (auto left = static_cast<size_t>(offset); left > 0 && !Peek().empty();) {
    const size_t count = std::min(left, ready_.size());
    Consume(count);
    left -= count;
  }
}

}  // namespace garray::internal
