// METIS graph files. After the header, line i describes vertex i, and each edge is at both its
// ends:
//
//   VERTICES EDGES [FMT [NCON]]
//   [SIZE] [NCON vertex weights] NEIGHBOR [WEIGHT] NEIGHBOR [WEIGHT] ...
//
// The three digits of FMT say whether there are sizes, vertex weights and edge weights.

#include <algorithm>
#include <bit>

#include "garray/graph/files/internal/parser.h"

namespace garray::graph_internal {
namespace {

class Metis final : public Parser {
 public:
  using Parser::Parser;

  Place ParseHeader(Fields& line) override {
    if (!line.AtNumber()) return Place::kInHeader;
    header_.undirected = true;
    header_.offset = line.line_offset();
    header_.last_id = line.Integer("the number of vertices");
    header_.edges = line.Integer("the number of edges");
    const int64_t format = line.AtEnd() ? 0 : line.Integer("the format code");
    const int64_t weights = line.AtEnd() ? 0 : line.Integer("the number of vertex weights");
    if (format > 111 || format / 10 % 10 > 1 || format % 10 > 1) {
      line.Fail("the format code is not up to three digits, each 0 or 1");
    }
    const bool has_vertex_weights = format / 10 % 10 == 1;
    if (weights > 1 && !has_vertex_weights) {
      line.Fail("the header counts vertex weights, but its format code says there are none");
    }
    if (format == 100) {
      note_ =
          "; the format code 100 means here that each line begins with a vertex size, but DIMACS10 "
          "uses it for a multigraph, which garray reads only without the code and with each edge "
          "counted once";
    }
    has_edge_weights_ = format % 10 == 1;
    header_.weighted = header_.weighted && has_edge_weights_;
    vertex_fields_ =
        format / 100 + (has_vertex_weights ? std::clamp<int64_t>(weights, 1, kMaxLine) : 0);
    constexpr int64_t kBytesPerNeighbor = 64;
    header_.max_line += std::min<int64_t>(header_.last_id, INT32_MAX) * kBytesPerNeighbor;
    return Place::kEndOfHeader;
  }

  const char* NoBody() const override { return "has no METIS header VERTICES EDGES"; }

  void Parse(Fields& lines, Parsed& parsed) const override {
    while (lines.NextLine()) {
      if (lines.kind() == Fields::Kind::kComment) continue;
      ++parsed.tally.vertex_lines;
      ++parsed.vertex;
      if (lines.kind() == Fields::Kind::kData) ParseVertex(lines, parsed);
    }
    if (lines.failed()) lines.AddToCause(note_);
  }

  Fault Check(const Tally& total) const override {
    const std::string cause = CheckCounts(total);
    return cause.empty() ? Fault{} : Fault{header_.offset, cause + note_};
  }

 private:
  std::string CheckCounts(const Tally& total) const {
    // Without a final newline, the blank line of an isolated last vertex is not there at all.
    if (total.vertex_lines < header_.last_id - (vertex_fields_ == 0 ? 1 : 0)) {
      return Contradiction(header_.last_id, "vertices", total.vertex_lines);
    }
    // Writers list a self-loop once or twice.
    const auto is_promised = [&](int64_t ends) {
      return ends % 2 == 0 && ends / 2 == header_.edges;
    };
    if (!is_promised(total.entries) && !is_promised(total.entries + total.self_loops)) {
      return "the header promises " + std::to_string(header_.edges) +
             " edges, each listed at both its ends, but the file lists " +
             std::to_string(total.entries) + " neighbours";
    }
    if (total.imbalance == 0) return "";
    return "the graph is not undirected: an edge is listed at one end only, or with two weights";
  }

  void ParseVertex(Fields& line, Parsed& parsed) const {
    const int64_t vertex = parsed.vertex;
    if (vertex > header_.last_id) {
      line.Fail("the header promises " + std::to_string(header_.last_id) +
                " vertices, but this is a further one (a blank line is a vertex too)");
    }
    for (int64_t i = 0; i < vertex_fields_ && !line.failed(); ++i) {
      if (line.AtEmpty()) line.Fail("a vertex size or weight is missing");
      if (!line.AtNumber()) line.Fail("a vertex size or weight is not a number");
      line.Word();
    }
    while (!line.AtEnd()) {
      const int64_t neighbor = line.Id(header_.last_id);
      const double weight = has_edge_weights_ ? RequiredWeight(line) : kNoWeight;
      ++parsed.tally.entries;
      if (vertex <= neighbor) parsed.edges.push_back({vertex, neighbor, weight});
      if (vertex == neighbor) ++parsed.tally.self_loops;
      if (vertex < neighbor) parsed.tally.imbalance += Checksum(vertex, neighbor, weight);
      if (vertex > neighbor) parsed.tally.imbalance -= Checksum(neighbor, vertex, weight);
    }
  }

  static uint64_t Checksum(int64_t low, int64_t high, double weight) {
    return Scramble(Scramble(Scramble(static_cast<uint64_t>(low)) + static_cast<uint64_t>(high)) +
                    (weight == 0 ? 0 : std::bit_cast<uint64_t>(weight)));
  }

  bool has_edge_weights_ = false;
  int64_t vertex_fields_ = 0;
  std::string note_;  // Follows the cause of any failure in the body.
};

}  // namespace

std::unique_ptr<Parser> MetisParser(bool weighted) { return std::make_unique<Metis>(weighted); }

int64_t CountVertexLines(Fields lines) {
  int64_t count = 0;
  while (lines.NextLine()) count += lines.kind() != Fields::Kind::kComment ? 1 : 0;
  return count;
}

}  // namespace garray::graph_internal
