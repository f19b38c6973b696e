#include "garray/graph/files/internal/foreign_formats.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "garray/graph/files/internal/fields.h"
#include "garray/graph/files/internal/names.h"

namespace garray::graph_internal {
namespace {

bool BeginsWithOneOf(std::string_view text, std::initializer_list<std::string_view> beginnings) {
  return std::ranges::any_of(beginnings, [&](auto begin) { return text.starts_with(begin); });
}

// The lines of `start` in lower case, without blanks, empty lines or comments.
std::string Squeeze(std::string_view start) {
  constexpr size_t kMostBytes = 2048;
  if (start.starts_with(kByteOrderMark)) start.remove_prefix(kByteOrderMark.size());
  const absl::string_view lines(start.data(), start.size());
  std::string text;
  for (const absl::string_view spelled : absl::StrSplit(lines, absl::ByAnyChar("\r\n"))) {
    std::string line = absl::AsciiStrToLower(spelled);
    std::erase_if(line, absl::ascii_isspace);
    if (!line.empty() && !BeginsWithOneOf(line, {"#", "%", "//", "/*"})) text += line + '\n';
    if (text.size() > kMostBytes) break;
  }
  return text;
}

// An edge list may begin with any title, so each test asks for more than a first word.
const char* FormatOfText(std::string_view start) {
  std::string text = Squeeze(start);
  const std::string first = text.substr(0, text.find('\n'));
  std::erase(text, '\n');
  const auto has = [&](const char* part) { return absl::StrContains(text, part); };
  if (first.starts_with('<')) {
    if (has("<graphml")) return "in GraphML format";
    if (has("<gexf")) return "in GEXF format";
    if (has("<html")) return "a web page, perhaps from a download that failed";
    if (first.starts_with("<?xml")) return "in XML format";
  }
  if (first.starts_with('*') && has("*vertices")) return "in Pajek format";
  if (BeginsWithOneOf(first, {"graph", "creator", "version"}) && has("graph[") && has("node[id")) {
    return "in GML format";
  }
  if (BeginsWithOneOf(first, {"graph", "digraph", "strict"}) && text.find('{') <= first.size()) {
    return "in Graphviz's DOT format";
  }
  if (BeginsWithOneOf(text, {"{\"", "[{", "[[", "[\""})) return "in JSON format";
  if (first == "dl" || BeginsWithOneOf(first, {"dln=", "dl,n=", "dlnr="})) {
    return "in UCINET's DL format";
  }
  if (BeginsWithOneOf(first, {"*nodedata", "*tiedata"})) return "in Netdraw's VNA format";
  if (first.starts_with("nodedef>")) return "in GDF format";
  if (first.starts_with("(tlp")) return "in Tulip's TLP format";
  if (first == "leda.graph") return "in LEDA format";
  if (first == "adjacencygraph" || first == "weightedadjacencygraph") return "in Ligra's format";
  return nullptr;
}

// For the formats that cannot be recognised by their text.
const char* FormatOfExtension(const std::string& extension) {
  if (extension == ".tgf") return "in Trivial Graph Format";
  if (extension == ".lgl") return "in LGL format";
  if (extension == ".g6" || extension == ".s6") return "in graph6 or sparse6 format";
  if (extension == ".rb" || extension == ".rua" || extension == ".rsa") {
    return "in Harwell-Boeing or Rutherford-Boeing format";
  }
  return nullptr;
}

}  // namespace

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
      {0, "\x89HDF", "an HDF5 file"},
      {10, " MAT-file", "a MATLAB file"},
      {0, "SQLite format 3\0"sv, "an SQLite database"},
      {0, "\xE2\x9B\xBE gt", "in graph-tool's format"},
  };
  for (const auto& [offset, magic, name] : kFormats) {
    if (offset < start.size() && start.substr(offset).starts_with(magic)) return name;
  }
  return nullptr;
}

const char* ForeignTextFormat(const std::string& path, std::string_view start) {
  const char* const format = FormatOfText(start);
  return format != nullptr ? format : FormatOfExtension(Extension(path));
}

}  // namespace garray::graph_internal
