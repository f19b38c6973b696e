// Matrix Market coordinate files, as a matrix or as a graph with an edge from i to j for each
// entry:
//
//   %%MatrixMarket matrix coordinate FIELD SYMMETRY
//   ROWS COLUMNS ENTRIES
//   I J [VALUE]
//
// Some collections comment out the size line, for programs that read only edge lists.

#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "garray/graph/files/internal/parser.h"

namespace garray::graph_internal {
namespace {

struct Size {
  int64_t rows;
  int64_t columns;
  int64_t entries;
  int64_t offset;  // Of its line.
};

Size TakeSize(Fields& line, const char* why_square) {
  const int64_t rows = line.Integer("the number of rows");
  const int64_t columns = line.Integer("the number of columns");
  const int64_t entries = line.Integer("the number of entries");
  if (columns != rows && why_square != nullptr)
    line.Fail(absl::StrCat("the matrix is not square, as ", why_square));
  return {rows, columns, entries, line.line_offset()};
}

// Whether the first `line` after a commented-out size of so many `rows` is an entry, and not the
// true size. "1 1 4" could be either, and matrices often begin so.
bool IsEntry(Fields line, int64_t rows, const char* why_square) {
  const Size size = TakeSize(line, why_square);
  return line.failed() || (size.rows == 1 && rows > 1);
}

class MatrixMarket final : public Parser {
 public:
  using Parser::Parser;
  explicit MatrixMarket(ValueRange range)
      : Parser(/*weighted=*/true), range_(range), as_matrix_(true) {}

  Place ParseHeader(Fields& line) override {
    if (!has_banner_ && IsMatrixMarketBanner(line)) {
      ParseBanner(line);
      return Place::kInHeader;
    }
    const char* const why_square = !as_matrix_                   ? "a graph's is"
                                   : header_.undirected || skew_ ? "one with a symmetry is"
                                                                 : nullptr;
    // If it need not be square, most entries could be a size line too, so none is looked for here.
    if (line.kind() == Fields::Kind::kComment && why_square != nullptr) {
      Fields comment = line;
      comment.EnterComment();
      const Size size = TakeSize(comment, why_square);
      if (!comment.failed() && comment.AtEnd()) commented_size_ = size;
    }
    if (!line.AtNumber()) return Place::kInHeader;
    if (!has_banner_) line.Fail("no %%MatrixMarket banner precedes this line");
    const bool entry = commented_size_ && IsEntry(line, commented_size_->rows, why_square);
    const Size size = entry ? *commented_size_ : TakeSize(line, why_square);
    header_.offset = size.offset;
    header_.last_id = size.rows;
    header_.columns = size.columns;
    header_.edges = size.entries;
    return entry ? Place::kInBody : Place::kEndOfHeader;
  }

  const char* NoBody() const override { return "has no Matrix Market line ROWS COLUMNS ENTRIES"; }

  void Parse(Fields& lines, Parsed& parsed) const override {
    if (as_matrix_) return ParseEntries(lines, parsed);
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
  void ParseEntries(Fields& lines, Parsed& parsed) const {
    while (lines.NextLine()) {
      if (lines.kind() != Fields::Kind::kData) continue;
      const int64_t row = TakeIndex(lines, "the row", header_.last_id);
      const int64_t column = TakeIndex(lines, "the column", header_.columns);
      const double real = has_values_ ? TakeValue(lines) : 1;
      const double imaginary = complex_ ? TakeValue(lines) : 0;
      if (!lines.AtEnd()) lines.Fail("the line has more numbers than the banner's field calls for");
      parsed.edges.push_back({row, column, real, imaginary});
      ++parsed.tally.entries;
      if (row == column || !(skew_ || header_.undirected)) continue;
      if (skew_ && !range_.Holds(-real))
        lines.Fail("the matrix's type cannot hold the entry's negative");
      parsed.edges.push_back(
          {column, row, skew_ ? -real : real, skew_ || hermitian_ ? -imaginary : imaginary});
    }
  }

  static int64_t TakeIndex(Fields& line, const char* what, int64_t last) {
    const int64_t index = line.Integer(what);
    if (index < 1 || index > last) [[unlikely]]
      line.Fail(absl::StrCat(what, " is ", index, ", outside the header's 1 to ", last));
    return index;
  }

  double TakeValue(Fields& line) const {
    if (line.failed()) return 0;
    const double value = line.Weight();
    if (line.failed()) {
      const std::string cause = line.cause().substr(0, line.cause().find(" (--"));
      line.Reword(absl::StrReplaceAll(cause, {{"weight", "value"}}));
    } else if (!range_.Holds(value)) {
      line.Fail(range_.whole
                    ? absl::StrCat("a value is not a whole number from ",
                                   static_cast<int64_t>(range_.least), " to ",
                                   static_cast<int64_t>(range_.greatest),
                                   ": read the matrix in another type")
                    : "a value is beyond the range of a float: read the matrix in doubles");
    }
    return value;
  }

  void ParseBanner(Fields& line) {
    has_banner_ = true;
    line.EnterComment();
    line.Word();
    const std::string object = line.LowerWord();
    const std::string layout = line.LowerWord();
    const std::string field = line.LowerWord();
    const std::string symmetry = line.LowerWord();
    if (object != "matrix" || layout != "coordinate") {
      line.Fail(absl::StrCat("only a coordinate matrix is ", as_matrix_ ? "sparse" : "a graph",
                             ", and not a dense array or a vector"));
    }
    if (field == "pattern") {
      has_values_ = header_.weighted = false;
    } else if (field == "complex") {
      complex_ = true;
      if (as_matrix_ && !range_.complex)
        line.Fail("the values are complex: read the matrix in a complex type");
      if (!as_matrix_ && header_.weighted)
        line.Fail("complex values cannot be weights (--unweighted ignores them)");
    } else if (field != "real" && field != "double" && !field.ends_with("integer")) {
      line.Fail("the field is not pattern, integer, real or complex");
    }
    if (symmetry == "skew-symmetric") {
      (header_.weighted || as_matrix_ ? skew_ : header_.undirected) = true;
    } else if (symmetry == "symmetric" || symmetry == "hermitian") {
      header_.undirected = true;
      hermitian_ = symmetry == "hermitian";
    } else if (symmetry != "general") {
      line.Fail("the symmetry is not general, symmetric, skew-symmetric or hermitian");
    }
  }

  ValueRange range_;
  bool as_matrix_ = false;
  std::optional<Size> commented_size_;
  bool has_banner_ = false;
  bool has_values_ = true;
  bool complex_ = false;
  bool skew_ = false;
  bool hermitian_ = false;
};

}  // namespace

std::unique_ptr<Parser> MatrixMarketParser(bool weighted) {
  return std::make_unique<MatrixMarket>(weighted);
}

std::unique_ptr<Parser> MatrixMarketParser(ValueRange range) {
  return std::make_unique<MatrixMarket>(range);
}

// Some collections write the banner with a single percent sign.
bool IsMatrixMarketBanner(Fields line) {
  if (line.kind() != Fields::Kind::kComment) return false;
  const bool doubled = line.Rest().starts_with("%%");
  line.EnterComment();
  return line.LowerWord() == "matrixmarket" && (doubled || line.LowerWord() == "matrix");
}

}  // namespace garray::graph_internal
