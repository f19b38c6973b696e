// Lists with a line for each vertex: NetworkX's adjacency lists, and Graphalytics' .v files.
//
//   VERTEX [NEIGHBOR ...]

#include "garray/graph/files/internal/parser.h"

namespace garray::graph_internal {
namespace {

class AdjacencyList final : public Parser {
 public:
  explicit AdjacencyList(bool names) {
    header_.max_line = int64_t{1} << 30;  // A line holds all of a vertex's arcs.
    if (names) header_.separator = ' ';
  }

  Place ParseHeader(Fields& line) override {
    return line.kind() == Fields::Kind::kData ? Place::kInBody : Place::kInHeader;
  }
  const char* NoBody() const override { return "has no vertices: every line is a comment"; }
  void Parse(Fields& lines, Parsed& parsed) const override {
    const bool names = lines.rules().names;
    const auto at_end = [&] { return names ? lines.AtEndOfNames() : lines.AtEnd(); };
    while (lines.NextLine()) {
      if (names && lines.kind() == Fields::Kind::kComment && MayBeNamed(lines.Rest())) {
        parsed.tally.doubtful_comment =
            std::min(parsed.tally.doubtful_comment, lines.line_offset());
      }
      if (lines.kind() != Fields::Kind::kData) continue;
      const int64_t vertex = parsed.TakeVertex(lines);
      if (at_end()) parsed.edges.push_back({vertex, kNoTarget});
      while (!at_end()) parsed.edges.push_back({vertex, parsed.TakeVertex(lines)});
    }
  }
  std::vector<Fault> Warnings(const Tally& total) const override {
    if (total.doubtful_comment == kNowhere) return {};
    return {DoubtfulComment(total.doubtful_comment)};
  }
};

// What follows the id is not read.
class VertexList final : public Parser {
 public:
  Place ParseHeader(Fields& line) override {
    return line.AtNumber() ? Place::kInBody : Place::kInHeader;
  }
  const char* NoBody() const override { return "has no vertices: no line begins with an id"; }
  void Parse(Fields& lines, Parsed& parsed) const override {
    while (lines.NextLine()) {
      if (lines.kind() == Fields::Kind::kData)
        parsed.edges.push_back({lines.Integer("a vertex id"), kNoTarget});
    }
  }
};

}  // namespace

std::unique_ptr<Parser> AdjacencyListParser(bool names) {
  return std::make_unique<AdjacencyList>(names);
}

std::unique_ptr<Parser> VertexListParser() { return std::make_unique<VertexList>(); }

}  // namespace garray::graph_internal
