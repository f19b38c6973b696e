// Reads one graph file in parts, without MPI.
//
// A part of a plain file is the lines that begin in a range of bytes. A file that must be decoded
// has no such ranges: every part decodes all of it, and parses the chunks dealt to it in turn.
#ifndef GARRAY_GRAPH_FILES_INTERNAL_GRAPH_FILE_H_
#define GARRAY_GRAPH_FILES_INTERNAL_GRAPH_FILE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/graph/files/internal/line_reader.h"
#include "garray/graph/files/internal/parser.h"
#include "garray/graph/files/options.h"

namespace garray::graph_internal {

struct FilePart {
  int index = 0;
  int count = 1;
};

using EdgeVisitor = absl::FunctionRef<void(std::span<const FileEdge>)>;

class GraphFile {
 public:
  // The two files of a Graphalytics pair differ from a whole graph: the edges may be none.
  enum class Role : uint8_t { kGraph, kEdges, kVertices };

  // Reads the header.
  static absl::StatusOr<GraphFile> Open(const std::string& path, const ReadGraphOptions& options,
                                        Role role = Role::kGraph);

  const Header& header() const { return parser_->header(); }
  int64_t file_size() const { return file_size_; }

  // What `part` adds to the `lines_before` of later parts. Only METIS needs this pass.
  int64_t CountLines(FilePart part) const;

  // Visits the edges of `part`, and sets its `tally`. Of the faults that the parts return, the one
  // at the least offset is the same for any number of parts.
  Fault Read(FilePart part, int64_t lines_before, EdgeVisitor visit, Tally& tally) const;

  // Compares the sum of all parts' tallies with the header.
  Fault Check(const Tally& total) const { return parser_->Check(total); }
  // What reading the whole file had to guess, worded as by Explain.
  std::vector<std::string> Warnings(const Tally& total) const;

  // The first line of an edge list that names one of `ids`, which are ascending.
  Fault FindMention(std::span<const int64_t> ids, std::string_view why_wrong) const;

  // Returns `FILE:LINE: cause: "line"`. It reads the file again, so only failures count lines.
  absl::Status Explain(const Fault& fault) const;

 private:
  using ChunkVisitor = absl::FunctionRef<Fault(std::string_view chunk, int64_t offset, bool own)>;

  GraphFile(std::string path, ReadGraphOptions options)
      : path_(std::move(path)), options_(std::move(options)) {}

  absl::Status ReadHeader(ByteSource& source, Role role);
  void ChooseFormat(GraphFormat format);
  Fault ForEachChunk(FilePart part, bool report_progress, ChunkVisitor visit) const;
  Fields FieldsOf(std::string_view lines) const {
    return Fields(lines, {options_.refuse_negative_weights, header().tabs, header().separator});
  }

  std::string path_;
  ReadGraphOptions options_;
  GraphFormat format_ = GraphFormat::kEdgeList;
  std::unique_ptr<Parser> parser_;
  bool seekable_ = false;
  int64_t file_size_ = 0;
  int64_t body_ = 0;  // The body is the lines that begin at this offset or later.
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_FILES_INTERNAL_GRAPH_FILE_H_
