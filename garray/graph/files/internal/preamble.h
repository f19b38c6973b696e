// Works out an edge list's columns from the options and the lines before its first edge.
#ifndef GARRAY_GRAPH_FILES_INTERNAL_PREAMBLE_H_
#define GARRAY_GRAPH_FILES_INTERNAL_PREAMBLE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "garray/graph/files/internal/columns.h"
#include "garray/graph/files/internal/fields.h"
#include "garray/graph/files/options.h"
#include "garray/text/line_reader.h"

namespace garray::graph_internal {

class Preamble {
 public:
  explicit Preamble(ReadGraphOptions options) : options_(std::move(options)) {}

  // Take the lines in order. A `comment` has had EnterComment called.
  void AddText(const Fields& line);
  void AddComment(const Fields& comment);

  // Whether `line` has a number where the header row or the options put the source.
  bool HasSource(const Fields& line) const;

  // With names: whether `line` is a header row, as far as it alone shows.
  bool IsHeaderRow(const Fields& line) const;

  // Returns the columns, given the first `edge` and how many `lines` precede it, or calls
  // edge.Fail. Adds what it had to guess to `warnings`.
  Columns Finish(Fields& edge, int64_t lines, std::vector<Fault>& warnings) const;

  // What a header row, if there is one, calls the source and the target, in lower case.
  std::vector<std::string> HeaderRowEnds(const Fields& edge, const Columns& columns) const;

 private:
  struct Line {
    std::string text;
    int64_t offset;
    bool comment = false;
  };

  bool NamesColumns(const Row& row) const;
  const Line* HeaderLine() const;
  TableTop Align(const Fields& edge) const;
  const Line* SkippedEdge(const TableTop& table) const;
  void WarnOfSplit(const Fields& edge, const Row& first, std::vector<Fault>& warnings) const;

  ReadGraphOptions options_;
  std::optional<Line> naming_;  // The last line that clearly names the columns.
  std::vector<Line> skipped_;   // Of the lines of text after it: the first few, and the last.
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_FILES_INTERNAL_PREAMBLE_H_
