// What each file format implements. A parser sees lines, and knows nothing of files or ranks.
#ifndef GARRAY_GRAPH_FILES_INTERNAL_PARSER_H_
#define GARRAY_GRAPH_FILES_INTERNAL_PARSER_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/graph/files/internal/fields.h"
#include "garray/graph/files/internal/value_range.h"
#include "garray/graph/files/options.h"
#include "garray/graph/internal/name_list.h"
#include "garray/graph/internal/scramble.h"
#include "garray/text/line_reader.h"

namespace garray::graph_internal {

using Fault = LineReader::Fault;
inline constexpr int64_t kNowhere = LineReader::kNowhere;

inline constexpr double kNoWeight = std::numeric_limits<double>::quiet_NaN();
inline constexpr int64_t kNoTarget = -1;  // Of a FileEdge that only says that its source exists.
inline constexpr int64_t kMaxLine = int64_t{1} << 20;

// In a file of names, its ends are indices into Parsed::names.
struct FileEdge {
  int64_t source = 0;
  int64_t target = 0;
  double weight = kNoWeight;
  double imaginary = 0;  // Of a matrix's entry, whose real part is the weight.
};

struct Header {
  bool undirected = false;
  bool weighted = false;   // The file promises weights, and the caller wants them.
  bool bipartite = false;  // Sources and targets are numbered apart.
  int64_t last_id = 0;     // The vertices from 1 to this exist even without edges.
  int64_t columns = 0;     // Of a matrix, whose rows are last_id.
  int64_t edges = 0;       // As promised; 0 if the file does not say.
  int64_t offset = 0;      // Of the line with these counts.
  int64_t max_line = kMaxLine;
  // See Fields::Rules.
  int64_t tabs = 0;
  char separator = 0;
};

// The rows of an edge list that have more or fewer fields than its first.
struct OddRows {
  int64_t count = 0;
  int64_t first = kNowhere;  // Its offset.
  int64_t shortest = std::numeric_limits<int64_t>::max();
  int64_t longest = 0;

  friend OddRows operator+(const OddRows& a, const OddRows& b) {
    return {a.count + b.count, std::min(a.first, b.first), std::min(a.shortest, b.shortest),
            std::max(a.longest, b.longest)};
  }
};

// What some lines held. The sum over a file is checked against its header.
struct Tally {
  int64_t entries = 0;
  // For edge lists. The next two may stop counting at 1 and at 2, which is all that is asked.
  int64_t weights = 0;
  int64_t beyond_first = 0;  // Edges with an id above the first edge's source.
  OddRows odd;
  // For names: the offsets of the first line that shares a name with the file's first edge or its
  // header row, and of the first comment that may be an edge.
  int64_t echo = kNowhere;
  int64_t doubtful_comment = kNowhere;
  // For METIS.
  int64_t vertex_lines = 0;
  int64_t self_loops = 0;
  uint64_t imbalance = 0;  // A checksum in which an arc and its reverse cancel.

  friend Tally operator+(const Tally& a, const Tally& b) {
    return {a.entries + b.entries,           a.weights + b.weights,
            a.beyond_first + b.beyond_first, a.odd + b.odd,
            std::min(a.echo, b.echo),        std::min(a.doubtful_comment, b.doubtful_comment),
            a.vertex_lines + b.vertex_lines, a.self_loops + b.self_loops,
            a.imbalance + b.imbalance};
  }
};

// What a rank has parsed so far.
struct Parsed {
  // Takes an id, or with Fields::Rules::names a name.
  int64_t TakeVertex(Fields& line) {
    if (!line.rules().names) return line.Id();
    std::string spare;
    names.Add(line.Name(spare));
    return std::ssize(names) - 1;
  }

  // Of the current chunk.
  std::vector<FileEdge> edges;
  NameList names;

  Tally tally;
  int64_t vertex = 0;  // METIS: how many vertex lines precede the next line.
};

class Parser {
 public:
  enum class Place : uint8_t { kInHeader, kEndOfHeader, kInBody };

  // Unless `weighted`, every edge gets kNoWeight.
  explicit Parser(bool weighted = false) : header_{.weighted = weighted} {}
  virtual ~Parser() = default;

  // Returns which part of the file `line` is in. It gets each line until that is not kInHeader.
  virtual Place ParseHeader(Fields& line) = 0;
  // Why a file that ends in its header is wrong.
  virtual const char* NoBody() const = 0;
  // Parses lines of the body.
  virtual void Parse(Fields& lines, Parsed& parsed) const = 0;
  // Returns how the body contradicts the header, or nothing.
  virtual Fault Check(const Tally& /*total*/) const { return {}; }
  // Returns what had to be guessed, each with the option that settles it.
  virtual std::vector<Fault> Warnings(const Tally& /*total*/) const { return {}; }

  const Header& header() const { return header_; }

 protected:
  // "the header promises 5 arcs, but the file has 3 (is it truncated?)"
  static std::string Contradiction(int64_t promised, const char* things, int64_t found) {
    return absl::StrCat("the header promises ", promised, " ", things, ", but the file has ", found,
                        found < promised ? " (is it truncated?)" : "");
  }

  // In a file of names, whether a `comment` begins as a name may, such as a hashtag.
  static bool MayBeNamed(std::string_view comment) {
    return comment.size() > 1 && comment.find_first_of(" \t#%", 1) != 1;
  }
  // The warning for the first such line.
  static Fault DoubtfulComment(int64_t offset) {
    return {offset,
            "this line is skipped as a comment; if it begins with a name, put that in quotes, "
            "and otherwise put a blank after its mark"};
  }

  // Takes a weight that the format requires, even if it is not wanted.
  double RequiredWeight(Fields& line) const {
    if (header_.weighted) return line.Weight();
    line.SkipWeight();
    return kNoWeight;
  }

  Header header_;
};

std::unique_ptr<Parser> EdgeListParser(const ReadGraphOptions& options);
std::unique_ptr<Parser> MatrixMarketParser(bool weighted);
// For the entries of a matrix, which need not be square.
std::unique_ptr<Parser> MatrixMarketParser(ValueRange range);
std::unique_ptr<Parser> MetisParser(bool weighted);
std::unique_ptr<Parser> DimacsParser(bool weighted);
std::unique_ptr<Parser> AdjacencyListParser(bool names);
std::unique_ptr<Parser> VertexListParser();  // For Graphalytics' .v file.

// Whether a line before the body shows the file's format, whatever its name.
bool IsMatrixMarketBanner(Fields line);
bool IsDimacsProblem(Fields line);

// How many of the lines stand for a vertex in a METIS file.
int64_t CountVertexLines(Fields lines);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_FILES_INTERNAL_PARSER_H_
