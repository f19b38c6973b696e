// Edge lists: a source, a target and perhaps a weight on each line, among any other columns. SNAP
// and KONECT describe theirs in comments, and tables in a header row.

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "garray/graph/files/internal/columns.h"
#include "garray/graph/files/internal/parser.h"
#include "garray/graph/files/internal/preamble.h"

namespace garray::graph_internal {
namespace {

// NetworkX writes an edge's attributes as {} or {'weight': 0.5, 'colour': 'red'}, and under NumPy 2
// the number may be np.float64(0.5). JSON differs in its quotes, and perhaps its blanks.
double AttributeWeight(Fields& line, const std::string& name) {
  std::string attributes(line.Cell());
  std::ranges::replace(attributes, '"', '\'');
  if (attributes.find('}') == std::string::npos) {
    line.Fail("the edge's attributes have no closing brace (is the file truncated?)");
  }
  const std::string key = absl::StrCat("'", name, "':");
  size_t at = attributes.find(key);
  if (at == std::string::npos) {
    at = absl::AsciiStrToLower(attributes).find(absl::AsciiStrToLower(key));
  }
  if (at == std::string::npos) return kNoWeight;
  at += key.size();
  std::string value = attributes.substr(at, attributes.find_first_of(",}", at) - at);
  absl::StripAsciiWhitespace(&value);
  if ((value.starts_with("np.") || value.starts_with("numpy.")) && value.ends_with(')')) {
    value.pop_back();
    value.erase(0, value.find('(') + 1);
  }
  value += '\n';
  Fields field(value, {.refuse_negative_weights = line.rules().refuse_negative_weights});
  field.NextLine();
  const double weight = field.Weight();
  if (field.failed()) line.Fail(field.cause());
  return weight;
}

class EdgeList final : public Parser {
 public:
  explicit EdgeList(const ReadGraphOptions& options) : options_(options), preamble_(options) {}

  Place ParseHeader(Fields& line) override {
    if (line.kind() == Fields::Kind::kComment) ParseComment(line);
    if (line.kind() == Fields::Kind::kData) {
      if (IsFirstEdge(line)) {
        ParseFirstEdge(line);
        return Place::kInBody;
      }
      preamble_.AddText(line);
      first_text_line_ = std::min(first_text_line_, header_lines_);
    }
    ++header_lines_;
    return Place::kInHeader;
  }

  const char* NoBody() const override {
    return options_.header_lines ? "has no edges after the lines that --header-lines skips"
           : options_.names
               ? "has no edges, but only comments or a header row"
               : "has no edges: no line begins with a vertex id, which is a number (if the "
                 "vertices "
                 "have names, use --names; if the ids are in other columns, pick them with "
                 "--source-column and --target-column)";
  }

  void Parse(Fields& lines, Parsed& parsed) const override {
    Tally& tally = parsed.tally;
    while (lines.NextLine()) {
      if (lines.kind() != Fields::Kind::kData) {
        if (options_.names && lines.kind() == Fields::Kind::kComment && MayBeEdge(lines.Rest())) {
          tally.doubtful_comment = std::min(tally.doubtful_comment, lines.line_offset());
        }
        continue;
      }
      const Fields::Length length = ParseRow(lines, parsed);
      if (options_.names && tally.echo == kNowhere && Echoes(lines, parsed))
        tally.echo = lines.line_offset();
      if (length.all < first_length_.filled || length.filled > first_length_.all) [[unlikely]] {
        tally.odd = tally.odd + OddRows{1, lines.line_offset(), length.all, length.all};
      }
    }
    tally.entries += std::ssize(parsed.edges);
    // These counts are needed only up to 1 and 2, so most chunks leave this loop at once.
    for (const FileEdge& edge : parsed.edges) {
      if (tally.beyond_first >= 2 && (tally.weights > 0 || options_.weight_column.empty())) break;
      tally.weights += std::isnan(edge.weight) ? 0 : 1;
      tally.beyond_first += std::max(edge.source, edge.target) > first_.source ? 1 : 0;
    }
  }

  // Some of SNAP's files list each edge twice but count it once, so only too few lines are wrong.
  Fault Check(const Tally& total) const override {
    if (exact_ ? total.entries != header_.edges : total.entries < header_.edges) {
      return {header_.offset, Contradiction(header_.edges, "edges", total.entries) +
                                  "; if that is intended, remove this line"};
    }
    if (options_.weight_column.empty() || total.weights > 0 || total.entries == 0) return {};
    return {first_offset_, absl::StrCat("--weight-column is \"", options_.weight_column,
                                        "\", but no edge has a weight there")};
  }

  std::vector<Fault> Warnings(const Tally& total) const override {
    std::vector<Fault> warnings = warnings_;
    const OddRows& odd = total.odd;
    if (options_.names) AddWarningsOnNames(total, warnings);
    const bool first_is_odd = odd.count >= 2 && odd.count == total.entries - 1 &&
                              odd.shortest == odd.longest && !columns_.has_names;
    if (!options_.header_lines && (first_is_odd || FirstRowMayBeCounts(total))) {
      warnings.push_back(
          {first_offset_,
           absl::StrCat("this line is read as an edge, but ",
                        first_is_odd
                            ? absl::StrCat("has ", first_length_.all,
                                           " fields where all the others have ", odd.longest)
                            : "may count the vertices and edges that follow",
                        "; skip it with --header-lines=", header_lines_ + 1,
                        ", or keep it with --header-lines=", header_lines_)});
    }
    if (odd.count > 0 && !first_is_odd && !PicksColumns(options_)) {
      warnings.push_back(
          {odd.first,
           absl::StrCat("rows differ in length, and this is the ",
                        odd.count == 1 ? "only one" : absl::StrCat("first of ", odd.count),
                        " without the first edge's ", first_length_.all,
                        " fields; each is read as one edge. If that is right, say so with "
                        "--source-column=",
                        columns_.source + 1, " --target-column=", columns_.target + 1,
                        "; if each lists a vertex and its neighbours, use --format=adjlist")});
    }
    return warnings;
  }

 private:
  bool IsFirstEdge(const Fields& line) const {
    if (options_.header_lines) return header_lines_ >= *options_.header_lines;
    return options_.names ? !preamble_.IsHeaderRow(line)
                          : line.AtNumber() || preamble_.HasSource(line);
  }

  // Adds an edge to `parsed`.
  [[gnu::always_inline]] Fields::Length ParseRow(Fields& line, Parsed& parsed) const {
    FileEdge& edge = parsed.edges.emplace_back();
    if (!usual_order_) return line.Measure(ParseColumns(line, parsed, edge));
    edge.source = line.Id();
    edge.target = line.Id();
    if (!options_.weighted || line.AtEmpty()) return line.Measure(2);
    edge.weight = TakeWeight(line);
    return line.Measure(3);
  }

  // Returns how many fields it took.
  [[gnu::noinline]] int64_t ParseColumns(Fields& line, Parsed& parsed, FileEdge& edge) const {
    const int64_t last_id = std::max(columns_.source, columns_.target);
    const int64_t last = std::max({last_id, columns_.weight, columns_.direction});
    int64_t column = 0;
    const auto at_end = [&] {
      return options_.names && column <= last_id ? line.AtEndOfNames() : line.AtLineEnd();
    };
    for (; column <= last && !at_end(); ++column) {
      if (column == columns_.weight && removes_edges_ && line.Next() == '-') {
        line.Fail(
            "in a dynamic KONECT graph this line removes an edge, which garray does not do; keep "
            "only the edges that remain, or use --format=edges to read every line as an edge");
      } else if (column == columns_.source) {
        edge.source = parsed.TakeVertex(line);
      } else if (column == columns_.target) {
        edge.target = parsed.TakeVertex(line);
      } else if (column == columns_.weight && options_.weighted && !line.AtEmpty()) {
        edge.weight = TakeWeight(line);
      } else if (column == columns_.direction) {
        CheckDirection(line);
      } else {
        line.Cell();
      }
    }
    if (column <= last_id)
      line.Fail(options_.names ? "a vertex's name is missing" : "a vertex id is missing");
    if (options_.names && line.failed() && line.line_offset() == first_offset_ &&
        !options_.header_lines) {
      line.AddToCause(absl::StrCat("; if this line is no edge, skip it with --header-lines=",
                                   header_lines_ + 1));
    }
    return column;
  }

  double TakeWeight(Fields& line) const {
    return line.Next() == '{' ? AttributeWeight(line, columns_.weight_key) : line.Weight();
  }

  void CheckDirection(Fields& line) const {
    const std::string_view type = line.Cell();
    const char* const other = columns_.undirected ? "directed" : "undirected";
    if (options_.directed && absl::EqualsIgnoreCase({type.data(), type.size()}, other)) {
      line.Fail(absl::StrCat("this edge is ", other, ", and the first is not; a graph cannot have ",
                             "both kinds, but --undirected reads all as undirected"));
    }
  }

  void ParseFirstEdge(Fields& line) {
    columns_ = preamble_.Finish(line, header_lines_, warnings_);
    if (line.failed()) return;
    const std::string row = std::string(line.Line()) + '\n';
    const int64_t tabs = std::ranges::count(row, '\t');
    header_.undirected = header_.undirected || columns_.undirected;
    usual_order_ = columns_.source == 0 && columns_.target == 1 && columns_.weight == 2 &&
                   columns_.direction == Columns::kNone && !removes_edges_ && !options_.names;
    if (!usual_order_) {
      header_.separator = columns_.separator;
    } else if (tabs >= 2 && !row.starts_with('\t') &&
               (columns_.name_count == tabs + 1 ? columns_.separator == '\t'
                                                : !absl::StrContains(row, "\t\t"))) {
      header_.tabs = tabs;
    }

    // What is wrong with this row is reported when the body is parsed.
    Fields fields(row,
                  {.tabs = header_.tabs, .separator = header_.separator, .names = options_.names});
    fields.NextLine();
    Parsed parsed;
    first_length_ = ParseRow(fields, parsed);
    first_ = parsed.edges[0];
    top_names_ = preamble_.HeaderRowEnds(line, columns_);
    has_header_row_ = !top_names_.empty();
    for (size_t i = 0; i < parsed.names.size() && !has_header_row_; ++i)
      top_names_.emplace_back(parsed.names[i]);
    first_offset_ = line.line_offset();
    const Row cells = Row::Split(line.Rest(), columns_.separator);
    if (cells.Filled() == 3 && !absl::SimpleAtoi(cells.cells[2], &first_third_)) first_third_ = 0;
    if (cells.Filled() == 1 && !options_.header_lines && IsNumber(cells.cells[0]) &&
        !options_.names) {
      line.Fail(absl::StrCat("a vertex id is missing; if this line is no edge, skip it with ",
                             "--header-lines=", header_lines_ + 1));
    }
  }

  // Whether the first row may be a count of the others: VERTICES EDGES, or ROWS COLUMNS ENTRIES.
  bool FirstRowMayBeCounts(const Tally& total) const {
    const int64_t edges = total.entries - 1;
    if (edges < 3 || !usual_order_ || columns_.has_names || header_.edges > 0) return false;
    if (total.beyond_first > (first_.target > first_.source ? 1 : 0)) return false;
    return first_.target == edges || (first_.source == first_.target && first_third_ == edges);
  }

  // Whether the edge that has just been taken from `line` shares a name with the file's top line.
  bool Echoes(const Fields& line, const Parsed& parsed) const {
    if (line.failed() || (!has_header_row_ && line.line_offset() == first_offset_)) return false;
    const auto is_on_top = [&](std::string_view name) {
      return std::ranges::any_of(top_names_, [&](const std::string& top) {
        return absl::EqualsIgnoreCase(top, {name.data(), name.size()});
      });
    };
    return is_on_top(parsed.names[parsed.names.size() - 1]) ||
           is_on_top(parsed.names[parsed.names.size() - 2]);
  }

  // Whether a comment would be an edge like the first, were its mark part of a name.
  bool MayBeEdge(std::string_view comment) const {
    return MayBeNamed(comment) &&
           Row::Split(absl::StrCat("x", std::string(comment)), columns_.separator).Filled() ==
               first_length_.filled;
  }

  void AddWarningsOnNames(const Tally& total, std::vector<Fault>& warnings) const {
    const bool past_header = options_.header_lines
                                 ? last_comment_line_ >= *options_.header_lines
                                 : !columns_.has_names || last_comment_line_ > first_text_line_;
    const bool follows_comment = past_header && MayBeEdge(last_comment_);
    const int64_t comment = follows_comment ? last_comment_offset_ : total.doubtful_comment;
    if (comment != kNowhere) warnings.push_back(DoubtfulComment(comment));
    if (options_.header_lines) return;
    if (has_header_row_ && total.echo != kNowhere) {
      warnings.push_back(
          {total.echo,
           absl::StrCat(
               "this edge has a name from the header row; remove it if it repeats that row, "
               "read that row as an edge with --header-lines=0, or confirm both with "
               "--header-lines=",
               header_lines_)});
    }
    if (total.echo != kNowhere || total.entries < 2 || columns_.name_count > 0) return;
    warnings.push_back(
        {first_offset_,
         absl::StrCat("this line is read as an edge, but its names are on no other, so it may be a "
                      "header row; skip it with --header-lines=",
                      header_lines_ + 1, ", or keep it with --header-lines=", header_lines_)});
  }

  void ParseComment(Fields comment) {
    last_comment_ = comment.Rest();
    last_comment_line_ = header_lines_;
    last_comment_offset_ = comment.line_offset();
    const bool percent = comment.Next() == '%';
    const bool after_konect = std::exchange(after_konect_, false);
    comment.EnterComment();
    preamble_.AddComment(comment);
    if (after_konect && comment.AtNumber()) {  // % EDGES SOURCES TARGETS
      const int64_t edges = comment.Integer("");
      comment.Integer("");
      ExpectEdges(comment, edges, /*exact=*/true);
      return;
    }
    const std::string word = comment.LowerWord();
    if (percent && (word == "sym" || word == "asym" || word == "bip")) {
      header_.undirected = word == "sym";
      header_.bipartite = word == "bip";
      removes_edges_ = comment.LowerWord() == "dynamic" && !options_.format;
      after_konect_ = true;
    } else if (word == "undirected") {  // # Undirected graph: NAME
      const std::string noun = comment.LowerWord();
      if (noun.empty() || noun.starts_with("graph") || noun.starts_with("network")) {
        header_.undirected = true;
      }
    } else if (word == "nodes:") {  // # Nodes: VERTICES Edges: EDGES
      comment.Word();
      if (comment.LowerWord() == "edges:")
        ExpectEdges(comment, comment.Integer(""), /*exact=*/false);
    }
  }

  void ExpectEdges(const Fields& comment, int64_t edges, bool exact) {
    if (comment.failed()) return;
    header_.edges = edges;
    header_.offset = comment.line_offset();
    exact_ = exact;
  }

  const ReadGraphOptions options_;
  Preamble preamble_;
  std::vector<Fault> warnings_;  // About the header.
  int64_t header_lines_ = 0;
  std::string last_comment_;  // Of the header.
  int64_t last_comment_offset_ = 0;
  int64_t last_comment_line_ = 0;
  int64_t first_text_line_ = kNowhere;  // The header's first that is no comment.
  bool after_konect_ = false;
  bool exact_ = false;          // The header's count of edges must be met exactly.
  bool removes_edges_ = false;  // A negative weight would remove an edge.

  Columns columns_;
  bool usual_order_ = true;  // A row begins with the source, the target and the weight.

  // With names: those of a header row's source and target, or else of the first edge's.
  std::vector<std::string> top_names_;
  bool has_header_row_ = false;

  // Of the first edge.
  FileEdge first_;
  int64_t first_third_ = 0;  // Its third and last field, if that is a whole number.
  Fields::Length first_length_ = {};
  int64_t first_offset_ = 0;
};

}  // namespace

std::unique_ptr<Parser> EdgeListParser(const ReadGraphOptions& options) {
  return std::make_unique<EdgeList>(options);
}

}  // namespace garray::graph_internal
