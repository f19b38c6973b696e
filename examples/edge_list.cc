#include "examples/edge_list.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace garray::examples {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsBlank(char c) { return c == ' ' || c == '\t'; }
bool IsDelimiter(char c) { return c == ',' || c == ';'; }
bool IsQuote(char c) { return c == '"' || c == '\''; }
bool IsComment(char c) { return c == '#' || c == '%'; }

// The lines of a file from a byte offset on.
class LineReader {
 public:
  LineReader(std::ifstream& file, int64_t offset) : file_(file), buffer_offset_(offset) {
    file_.clear();
    file_.seekg(offset);
  }

  // Where the next line begins.
  int64_t offset() const { return buffer_offset_ + static_cast<int64_t>(next_); }

  // Sets `line`, without its ending, until the next call. Returns false after the last line.
  bool Next(std::string_view& line) {
    size_t length = 0;
    while (Has(length) && At(length) != '\n' && At(length) != '\r') ++length;
    if (!Has(0)) return false;
    size_t ending = Has(length) ? 1 : 0;
    if (Has(length + 1) && At(length) == '\r' && At(length + 1) == '\n') ending = 2;
    line = {buffer_.data() + next_, length};
    next_ += length + ending;
    return true;
  }

 private:
  static constexpr size_t kReadSize = size_t{64} << 10;

  char At(size_t ahead) const { return buffer_[next_ + ahead]; }
  bool Has(size_t ahead) { return next_ + ahead < buffer_.size() || ReadUpTo(ahead); }

  bool ReadUpTo(size_t ahead) {
    buffer_offset_ = offset();
    buffer_.erase(0, next_);
    next_ = 0;
    const size_t kept = buffer_.size();
    buffer_.resize(kept + kReadSize);
    file_.read(buffer_.data() + kept, kReadSize);
    buffer_.resize(kept + static_cast<size_t>(file_.gcount()));
    return ahead < buffer_.size();
  }

  std::ifstream& file_;
  std::string buffer_;
  int64_t buffer_offset_;
  size_t next_ = 0;
};

void SkipBlanks(std::string_view& text) {
  while (!text.empty() && IsBlank(text[0])) text.remove_prefix(1);
}

// The line from its first character that is not a separator or a quote.
std::string_view Content(std::string_view line) {
  while (!line.empty() && (IsBlank(line[0]) || IsDelimiter(line[0]) || IsQuote(line[0]))) {
    line.remove_prefix(1);
  }
  return line;
}

bool BeginsWithNumber(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('.')) text.remove_prefix(1);
  return !text.empty() && IsDigit(text[0]);
}

// Takes a separator off `text`, and returns its comma or semicolon, or else a space.
char TakeSeparator(std::string_view& text) {
  SkipBlanks(text);
  if (text.empty() || !IsDelimiter(text[0])) return ' ';
  const char delimiter = text[0];
  text.remove_prefix(1);
  SkipBlanks(text);
  return delimiter;
}

// Takes a vertex id off `text`. Returns what is wrong with it, or null.
const char* TakeId(std::string_view& text, int64_t& id) {
  constexpr const char* kNotAnId = "a vertex id is not a whole number";
  const std::string_view quote = text.substr(0, !text.empty() && IsQuote(text[0]) ? 1 : 0);
  text.remove_prefix(quote.size());
  if (text.empty() || IsDelimiter(text[0]) || IsComment(text[0])) return "a vertex id is missing";
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
  if (error == std::errc::invalid_argument) return kNotAnId;
  if (text[0] == '-') return "a vertex id is negative";
  if (error != std::errc()) return "a vertex id does not fit in 63 bits";
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  if (text.starts_with(".0")) text.remove_prefix(2);  // As data frames write integers.
  if (!text.starts_with(quote)) return kNotAnId;
  text.remove_prefix(quote.size());
  const bool ends = text.empty() || IsBlank(text[0]) || IsDelimiter(text[0]) || IsComment(text[0]);
  return ends ? nullptr : kNotAnId;
}

// Returns what is wrong with the line, or null.
const char* ParseEdge(std::string_view line, Edge& edge) {
  SkipBlanks(line);
  if (const char* cause = TakeId(line, edge.source)) return cause;
  const char separator = TakeSeparator(line);
  if (const char* cause = TakeId(line, edge.target)) return cause;
  if (TakeSeparator(line) != separator && BeginsWithNumber(line)) {
    return "separators are mixed; write ids without decimal commas or digit groups";
  }
  return nullptr;
}

// Only a part that fails pays for counting the lines before it.
absl::Status LineError(std::ifstream& file, const std::string& path, int64_t offset,
                       const char* cause) {
  constexpr size_t kMaxShown = 60;
  LineReader lines(file, 0);
  std::string_view line;
  int64_t number = 0;
  while (lines.offset() <= offset && lines.Next(line)) ++number;
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return absl::InvalidArgumentError(
      absl::StrCat(path, ":", number, ": ", cause, ": \"",
                   absl::CHexEscape(std::string(line.substr(0, kMaxShown))),
                   line.size() > kMaxShown ? "...\"" : "\""));
}

// Returns why a file with this line before its first edge is not an edge list, or null.
const char* WrongFormat(std::string_view line) {
  if (line.starts_with("\x1F\x8B")) return "is compressed; unpack it with gunzip";
  if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
    return "is UTF-16; save it as UTF-8";
  }
  if (line.find('\0') != std::string_view::npos) return "is not UTF-8 text";
  if (line.starts_with("%%MatrixMarket")) return "is a Matrix Market file, not an edge list";
  return nullptr;
}

struct Header {
  int64_t size = 0;  // In bytes: where the first edge begins.
  bool symmetric = false;
};

absl::StatusOr<Header> ReadHeader(std::ifstream& file, const std::string& path) {
  Header header;
  LineReader lines(file, 0);
  for (std::string_view line; lines.Next(line); header.size = lines.offset()) {
    if (line.starts_with(kByteOrderMark)) {
      line.remove_prefix(kByteOrderMark.size());
      header.size += static_cast<int64_t>(kByteOrderMark.size());
    }
    if (const char* cause = WrongFormat(line)) {
      return absl::InvalidArgumentError(absl::StrCat(path, " ", cause));
    }
    if (BeginsWithNumber(Content(line))) return header;
    if (line == "% sym" || line.starts_with("% sym ")) header.symmetric = true;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(path, " has no edges: no line begins with a vertex id"));
}

}  // namespace

absl::Status ReadEdgeList(const std::string& path, int part, int parts,
                          absl::FunctionRef<void(Edge)> visit) {
  if (part < 0 || part >= parts) {
    return absl::InvalidArgumentError(absl::StrCat("there is no part ", part, " of ", parts));
  }
  std::error_code error;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path, error));
  if (error == std::errc::not_supported) {
    return absl::InvalidArgumentError(absl::StrCat(path, " is not a regular file"));
  }
  if (error) return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot read ", path));
  std::ifstream file(path, std::ios::binary);
  if (!file) return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path));
  const absl::StatusOr<Header> header = ReadHeader(file, path);
  if (!header.ok()) return header.status();

  // A line belongs to the part that holds its first byte.
  const int64_t share = (size - header->size + parts - 1) / parts;
  const int64_t begin = std::min(header->size + share * part, size);
  const int64_t end = std::min(begin + share, size);
  LineReader lines(file, part == 0 ? begin : begin - 1);
  std::string_view line;
  if (part > 0) lines.Next(line);

  for (int64_t offset = lines.offset(); offset < end; offset = lines.offset()) {
    if (!lines.Next(line) || file.bad()) {
      return absl::DataLossError(absl::StrCat("cannot read ", path, " beyond byte ", offset));
    }
    const std::string_view content = Content(line);
    if (content.empty() || IsComment(content[0])) continue;
    Edge edge;
    if (const char* cause = ParseEdge(line, edge)) return LineError(file, path, offset, cause);
    visit(edge);
    if (header->symmetric && edge.source != edge.target) visit({edge.target, edge.source});
  }
  return absl::OkStatus();
}

}  // namespace garray::examples
