#include "garray/graph/files/internal/graph_file.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "garray/graph/files/internal/columns.h"
#include "garray/graph/files/internal/foreign_formats.h"
#include "garray/graph/files/internal/names.h"

namespace garray::graph_internal {
namespace {

std::optional<GraphFormat> DeclaredFormat(const Fields& line) {
  if (IsMatrixMarketBanner(line)) return GraphFormat::kMatrixMarket;
  if (IsDimacsProblem(line)) return GraphFormat::kDimacs;
  return std::nullopt;
}

std::unique_ptr<Parser> ParserOf(GraphFormat format, const ReadGraphOptions& options) {
  switch (format) {
    case GraphFormat::kMatrixMarket:
      return MatrixMarketParser(options.weighted);
    case GraphFormat::kMetis:
      return MetisParser(options.weighted);
    case GraphFormat::kDimacs:
      return DimacsParser(options.weighted);
    case GraphFormat::kAdjacencyList:
      return AdjacencyListParser(options.names);
    default:
      return EdgeListParser(options);
  }
}

// Returns why `options` cannot be used for `format`, or null.
const char* RefuseOptions(GraphFormat format, const ReadGraphOptions& options) {
  if (format != GraphFormat::kEdgeList && (PicksColumns(options) || options.header_lines)) {
    return "the file is not read as an edge list, so it has no columns to pick or header lines to "
           "skip";
  }
  if (options.names && format != GraphFormat::kEdgeList && format != GraphFormat::kAdjacencyList) {
    return "the vertices of this format are numbers; --names is for edge lists and adjacency lists";
  }
  if (options.header_lines.value_or(0) < 0) return "--header-lines is negative";
  if (!options.weighted && !options.weight_column.empty()) {
    return "--weight-column picks weights, which --unweighted ignores; give only one";
  }
  return nullptr;
}

std::string Quote(std::string_view line) {
  constexpr size_t kMaxQuoted = 60;
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return absl::StrCat(": \"", absl::CHexEscape(std::string(line.substr(0, kMaxQuoted))),
                      line.size() > kMaxQuoted ? "...\"" : "\"");
}

}  // namespace

absl::StatusOr<GraphFile> GraphFile::Open(const std::string& path, const ReadGraphOptions& options,
                                          Contents contents, std::unique_ptr<Parser> parser) {
  GraphFile file(path, options);
  file.format_ = options.format.value_or(FormatOfName(path));
  if (contents == Contents::kVertices) parser = VertexListParser();
  file.parser_ = parser != nullptr ? std::move(parser) : ParserOf(file.format_, options);
  absl::StatusOr<LineReader> reader = LineReader::Open(path, file.header().max_line);
  if (!reader.ok()) return reader.status();
  if (const char* format = ForeignTextFormat(path, reader->Peek());
      format != nullptr && !options.format && !options.header_lines) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, " is ", format, ", which garray does not read; export the graph as an ",
        "edge list or in Matrix Market format, or if it is one, say so with --format"));
  }
  file.seekable_ = reader->seekable();
  file.file_size_ = reader->file_size();
  absl::Status status = file.ReadHeader(*reader, contents);
  // Only now is the format known.
  if (const char* cause = RefuseOptions(file.format_, options)) {
    return absl::InvalidArgumentError(absl::StrCat(path, ": ", cause));
  }
  if (!status.ok()) return status;
  return file;
}

absl::Status GraphFile::ReadHeader(LineReader& reader, Contents contents) {
  bool blank = true;
  for (std::string_view chunk; !(chunk = reader.Next()).empty();) {
    for (Fields line(chunk, {.names = options_.names}, reader.offset()); line.NextLine();) {
      const int64_t offset = line.line_offset();
      blank = blank && line.kind() == Fields::Kind::kBlank;
      if (line.Line().find('\0') != std::string_view::npos) {
        return Explain({offset, "the file is not text, or is UTF-16 without a byte-order mark"});
      }
      if (const auto declared = DeclaredFormat(line); declared && declared != format_) {
        if (options_.format || contents != Contents::kGraph) {
          return Explain(
              {offset, absl::StrCat("this is a ",
                                    declared == GraphFormat::kDimacs ? "DIMACS" : "Matrix Market",
                                    " file, which is not the format asked for")});
        }
        format_ = *declared;
        parser_ = ParserOf(format_, options_);
      }
      const Parser::Place place = parser_->ParseHeader(line);
      if (line.failed()) return Explain({offset, line.cause()});
      body_ = place == Parser::Place::kInBody ? offset : offset + 1;
      if (place != Parser::Place::kInHeader) return absl::OkStatus();
    }
  }
  if (reader.fault()) return Explain(reader.fault());
  if (contents == Contents::kEdges && blank) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(path_, " ", blank ? "is empty" : parser_->NoBody()));
}

Fault GraphFile::ForEachChunk(FileShare share, bool report_progress, ChunkVisitor visit) const {
  constexpr int64_t kChunksPerReport = 64;
  absl::StatusOr<LineReader> opened = LineReader::Open(path_, header().max_line);
  if (!opened.ok()) return {0, std::string(opened.status().message()), opened.status().code()};
  LineReader& reader = *opened;
  const int64_t bytes = (file_size_ - body_ + share.count - 1) / share.count;
  const int64_t begin = seekable_ ? body_ + bytes * share.index : body_;
  reader.Confine(begin, seekable_ ? begin + bytes : kNowhere);
  report_progress = report_progress && options_.progress;

  Fault fault;
  std::string_view chunk;
  for (int64_t turn = 0; !(chunk = reader.Next()).empty(); ++turn) {
    const bool own = seekable_ || turn % share.count == share.index;
    if (!fault) fault = visit(FieldsOf(chunk, reader.offset()), own);
    // A damaged gzip file gives bad lines before its checksum shows the true cause, so read on.
    if (fault && seekable_) return fault;
    if (report_progress && turn % kChunksPerReport == 0) {
      const int64_t done = seekable_ ? reader.offset() - begin : reader.file_offset();
      options_.progress(static_cast<double>(done) /
                        static_cast<double>(seekable_ ? bytes : file_size_));
    }
  }
  if (report_progress) options_.progress(1);
  return !fault || reader.damaged() ? reader.fault() : fault;
}

int64_t GraphFile::CountLines(FileShare share) const {
  if (format_ != GraphFormat::kMetis || !seekable_ || share.index == share.count - 1) return 0;
  int64_t count = 0;
  // A fault is left for Read to report.
  ForEachChunk(share, false, [&](const Fields& lines, bool /*own*/) {
    count += CountVertexLines(lines);
    return Fault{};
  });
  return count;
}

Fault GraphFile::Read(FileShare share, int64_t lines_before, EdgeVisitor visit,
                      Tally& tally) const {
  Parsed parsed = {.vertex = lines_before};
  Fault fault = ForEachChunk(share, true, [&](Fields lines, bool own) {
    if (own) {
      parsed.edges.clear();
      parsed.names.Clear();
      parser_->Parse(lines, parsed);
      if (!lines.failed()) visit(parsed.edges, parsed.names);
    } else if (format_ == GraphFormat::kMetis) {
      parsed.vertex += CountVertexLines(lines);
    }
    return lines.failed() ? Fault{lines.line_offset(), lines.cause()} : Fault{};
  });
  tally = parsed.tally;
  return fault;
}

std::vector<std::string> GraphFile::Warnings(const Tally& total) const {
  std::vector<std::string> messages;
  for (const Fault& guess : parser_->Warnings(total)) {
    messages.emplace_back(Explain(guess).message());
  }
  return messages;
}

Fault GraphFile::FindEdgeAt(std::span<const int64_t> ids, const std::string& cause) const {
  if (ids.empty()) return {};
  const auto is_wrong = [&](const FileEdge& edge) {
    return std::ranges::binary_search(ids, edge.source) ||
           std::ranges::binary_search(ids, edge.target);
  };
  return ForEachChunk({}, false, [&](Fields lines, bool /*own*/) {
    while (lines.NextLine()) {
      Parsed parsed;
      Fields line = FieldsOf({lines.Line().data(), lines.Line().size() + 1}, lines.line_offset());
      parser_->Parse(line, parsed);
      if (std::ranges::any_of(parsed.edges, is_wrong)) return Fault{lines.line_offset(), cause};
    }
    return Fault{};
  });
}

absl::Status GraphFile::Explain(const Fault& fault) const {
  absl::StatusOr<LineReader> opened = LineReader::Open(path_, header().max_line);
  if (!opened.ok()) return opened.status();
  LineReader& reader = *opened;
  reader.Confine(0, fault.offset + 1);
  int64_t number = 0;
  std::string quote;
  for (std::string_view chunk; !(chunk = reader.Next()).empty();) {
    for (Fields lines(chunk, {}, reader.offset()); lines.NextLine(); ++number) {
      if (lines.line_offset() == fault.offset) quote = Quote(lines.Line());
    }
  }
  if (quote.empty()) ++number;  // The line could not be read.
  return absl::Status(fault.code, absl::StrCat(path_, ":", number, ": ", fault.cause, quote));
}

}  // namespace garray::graph_internal
