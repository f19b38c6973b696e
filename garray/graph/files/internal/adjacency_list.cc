// Lists with a line for each vertex: NetworkX's adjacency lists, and Graphalytics' .v files.
//
//   VERTEX [NEIGHBOR ...]

#include "garray/graph/files/internal/parser.h"

namespace garray::graph_internal {
namespace {

class AdjacencyList final : public Parser {
 public:
  // A line holds all of a vertex's arcs.
  AdjacencyList() { header_.max_line = int64_t{1} << 30; }

  Place ParseHeader(Fields& line) override {
    return line.kind() == Fields::Kind::kData ? Place::kInBody : Place::kInHeader;
  }
  const char* NoBody() const override { return "has no vertices: every line is a comment"; }
  void Parse(Fields& lines, Parsed& parsed) const override {
    while (lines.NextLine()) {
      if (lines.kind() != Fields::Kind::kData) continue;
      const int64_t vertex = lines.Id();
      if (lines.AtEnd()) parsed.edges.push_back({vertex, kNoTarget});
      while (!lines.AtEnd()) parsed.edges.push_back({vertex, lines.Id()});
    }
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
      if (lines.kind() == Fields::Kind::kData) parsed.edges.push_back({lines.Id(), kNoTarget});
    }
  }
};

}  // namespace

std::unique_ptr<Parser> AdjacencyListParser() { return std::make_unique<AdjacencyList>(); }

std::unique_ptr<Parser> VertexListParser() { return std::make_unique<VertexList>(); }

}  // namespace garray::graph_internal
