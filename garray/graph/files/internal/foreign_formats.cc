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

const char* ForeignTextFormat(const std::string& path, std::string_view start) {
  const char* const format = FormatOfText(start);
  return format != nullptr ? format : FormatOfExtension(Extension(path));
}

}  // namespace garray::graph_internal
