// Shortest-path files of the ninth DIMACS challenge:
//
//   c COMMENT
//   p sp VERTICES ARCS
//   a SOURCE TARGET WEIGHT

#include <string_view>

#include "garray/graph/files/internal/parser.h"

namespace garray::graph_internal {
namespace {

class Dimacs final : public Parser {
 public:
  using Parser::Parser;

  Place ParseHeader(Fields& line) override {
    const bool number = line.AtNumber();
    const std::string_view type = line.Word();
    if (number || (type == "a" && line.AtNumber())) {
      line.Fail("no DIMACS line \"p sp VERTICES ARCS\" precedes this one");
    }
    if (type != "p") return Place::kInHeader;
    if (line.Word() != "sp") line.Fail("the DIMACS problem is not \"sp\", shortest paths");
    header_.offset = line.line_offset();
    header_.last_id = line.Integer("the number of vertices");
    header_.edges = line.Integer("the number of arcs");
    return Place::kEndOfHeader;
  }

  const char* NoBody() const override { return "has no DIMACS line \"p sp VERTICES ARCS\""; }

  void Parse(Fields& lines, Parsed& parsed) const override {
    while (lines.NextLine()) {
      if (lines.kind() != Fields::Kind::kData) continue;
      const std::string_view type = lines.Word();
      if (type.starts_with('c')) continue;
      if (type != "a") lines.Fail("the line is neither an arc (a) nor a comment (c)");
      parsed.edges.push_back(
          {lines.Id(header_.last_id), lines.Id(header_.last_id), RequiredWeight(lines)});
    }
    parsed.tally.entries += std::ssize(parsed.edges);
  }

  Fault Check(const Tally& total) const override {
    if (total.entries == header_.edges) return {};
    return {header_.offset, Contradiction(header_.edges, "arcs", total.entries)};
  }
};

}  // namespace

std::unique_ptr<Parser> DimacsParser(bool weighted) { return std::make_unique<Dimacs>(weighted); }

bool IsDimacsProblem(Fields line) {
  return line.Word() == "p" && !line.Word().empty() && line.AtNumber();
}

}  // namespace garray::graph_internal
