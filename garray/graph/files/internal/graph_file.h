// Reads one graph file in shares, without MPI.
//
// A share of a plain file is the lines that begin in a range of bytes. A file that must be decoded
// has no such ranges: every share decodes all of it, and parses the chunks dealt to it in turn.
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
#include "garray/graph/files/internal/parser.h"
#include "garray/graph/files/options.h"
#include "garray/text/line_reader.h"

namespace garray::graph_internal {

struct FileShare {
  int index = 0;
  int count = 1;
};

using EdgeVisitor = absl::FunctionRef<void(std::span<const FileEdge>, const NameList&)>;

class GraphFile {
 public:
  // A whole graph, or one file of a Graphalytics pair. The edges of a pair may be an empty file.
  enum class Contents : uint8_t { kGraph, kEdges, kVertices };

  // Reads the header. A `parser` takes the place of the format's own.
  static absl::StatusOr<GraphFile> Open(const std::string& path, const ReadGraphOptions& options,
                                        Contents contents = Contents::kGraph,
                                        std::unique_ptr<Parser> parser = nullptr);

  const Header& header() const { return parser_->header(); }
  const std::string& path() const { return path_; }
  int64_t file_size() const { return file_size_; }

  // How many lines of `share` stand for a vertex in a METIS file, where a line's position is its
  // id; otherwise 0. The sum over the earlier shares is Read's `lines_before`.
  int64_t CountLines(FileShare share) const;

  // Visits the edges of `share`, and sets its `tally`. Of the faults that the shares return, the
  // one at the least offset is the same for any number of shares.
  Fault Read(FileShare share, int64_t lines_before, EdgeVisitor visit, Tally& tally) const;

  // Compares the sum of all shares' tallies with the header.
  Fault Check(const Tally& total) const { return parser_->Check(total); }
  // What reading the whole file had to guess, worded as by Explain.
  std::vector<std::string> Warnings(const Tally& total) const;

  // The first line of an edge list that names one of `ids`, which ascend, as a fault with `cause`.
  Fault FindEdgeAt(std::span<const int64_t> ids, const std::string& cause) const;

  // Returns `FILE:LINE: cause: "line"`. It reads the file again, so only failures count lines.
  absl::Status Explain(const Fault& fault) const;

 private:
  using ChunkVisitor = absl::FunctionRef<Fault(Fields lines, bool own)>;

  GraphFile(std::string path, ReadGraphOptions options)
      : path_(std::move(path)), options_(std::move(options)) {}

  absl::Status ReadHeader(LineReader& reader, Contents contents);
  Fault ForEachChunk(FileShare share, bool report_progress, ChunkVisitor visit) const;
  Fields FieldsOf(std::string_view lines, int64_t offset) const {
    return Fields(
        lines,
        {options_.refuse_negative_weights, header().tabs, header().separator, options_.names},
        offset);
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
