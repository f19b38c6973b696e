// Matrix Market coordinate files, whose entry (i, j) is an edge from i to j:
//
//   %%MatrixMarket matrix coordinate FIELD SYMMETRY
//   ROWS COLUMNS ENTRIES
//   I J [VALUE]
//
// Some collections comment out the size line, for programs that read only edge lists.

#include <optional>

#include "garray/graph/files/internal/parser.h"

namespace garray::graph_internal {
namespace {

struct Size {
  int64_t rows;
  int64_t entries;
  int64_t offset;  // Of its line.
};

Size TakeSize(Fields& line) {
  const int64_t rows = line.Integer("the number of rows");
  const int64_t columns = line.Integer("the number of columns");
  const int64_t entries = line.Integer("the number of entries");
  if (columns != rows) line.Fail("the matrix is not square, as a graph's is");
  return {rows, entries, line.line_offset()};
}

// Whether the first `line` after a commented-out size of so many `rows` is an entry, and not the
// true size. "1 1 4" could be either, and matrices often begin so.
bool IsEntry(Fields line, int64_t rows) {
  const Size size = TakeSize(line);
  return line.failed() || (size.rows == 1 && rows > 1);
}

class MatrixMarket final : public Parser {
 public:
  using Parser::Parser;

  Place ParseHeader(Fields& line) override {
    if (!has_banner_ && IsMatrixMarketBanner(line)) {
      ParseBanner(line);
      return Place::kInHeader;
    }
    if (line.kind() == Fields::Kind::kComment) {
      Fields comment = line;
      comment.EnterComment();
      const Size size = TakeSize(comment);
      if (!comment.failed() && comment.AtEnd()) commented_size_ = size;
    }
    if (!line.AtNumber()) return Place::kInHeader;
    if (!has_banner_) line.Fail("no %%MatrixMarket banner precedes this line");
    const bool entry = commented_size_ && IsEntry(line, commented_size_->rows);
    const Size size = entry ? *commented_size_ : TakeSize(line);
    header_.offset = size.offset;
    header_.last_id = size.rows;
    header_.edges = size.entries;
    return entry ? Place::kInBody : Place::kEndOfHeader;
  }

  const char* NoBody() const override { return "has no Matrix Market line ROWS COLUMNS ENTRIES"; }

  void Parse(Fields& lines, Parsed& parsed) const override {
    while (lines.NextLine()) {
      if (lines.kind() != Fields::Kind::kData) continue;
      const int64_t row = lines.Id(header_.last_id);
      const int64_t column = lines.Id(header_.last_id);
      const double weight = has_values_ ? RequiredWeight(lines) : kNoWeight;
      parsed.edges.push_back({row, column, weight});
      ++parsed.tally.entries;
      if (!skew_ || row == column) continue;
      parsed.edges.push_back({column, row, -weight});
      if (weight > 0 && lines.rules().refuse_negative_weights) {
        lines.Fail(
            "the skew-symmetric entry's mirror is negative, which shortest paths do not allow");
      }
    }
  }

  Fault Check(const Tally& total) const override {
    if (total.entries == header_.edges) return {};
    return {header_.offset, Contradiction(header_.edges, "entries", total.entries)};
  }

 private:
  void ParseBanner(Fields& line) {
    has_banner_ = true;
    line.EnterComment();
    line.Word();
    const std::string object = line.LowerWord();
    const std::string layout = line.LowerWord();
    const std::string field = line.LowerWord();
    const std::string symmetry = line.LowerWord();
    if (object != "matrix" || layout != "coordinate") {
      line.Fail("only a coordinate matrix is a graph, and not a dense array or a vector");
    }
    if (field == "pattern") {
      has_values_ = header_.weighted = false;
    } else if (field == "complex") {
      if (header_.weighted)
        line.Fail("complex values cannot be weights (--unweighted ignores them)");
    } else if (field != "real" && field != "double" && !field.ends_with("integer")) {
      line.Fail("the field is not pattern, integer, real or complex");
    }
    if (symmetry == "skew-symmetric") {
      (header_.weighted ? skew_ : header_.undirected) = true;
    } else if (symmetry == "symmetric" || symmetry == "hermitian") {
      header_.undirected = true;
    } else if (symmetry != "general") {
      line.Fail("the symmetry is not general, symmetric, skew-symmetric or hermitian");
    }
  }

  std::optional<Size> commented_size_;
  bool has_banner_ = false;
  bool has_values_ = true;
  bool skew_ = false;
};

}  // namespace

std::unique_ptr<Parser> MatrixMarketParser(bool weighted) {
  return std::make_unique<MatrixMarket>(weighted);
}

// Some collections write the banner with a single percent sign.
bool IsMatrixMarketBanner(Fields line) {
  if (line.kind() != Fields::Kind::kComment) return false;
  const bool doubled = line.Rest().starts_with("%%");
  line.EnterComment();
  return line.LowerWord() == "matrixmarket" && (doubled || line.LowerWord() == "matrix");
}

}  // namespace garray::graph_internal
