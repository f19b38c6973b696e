#include "tests/graph_files/support.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/graph/files/internal/graph_file.h"

namespace garray::test {

void WriteFile(const std::string& path, std::string_view bytes) {
  std::remove(path.c_str());  // Some file systems flush a file that is truncated.
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string Gzip(std::string_view bytes) {
  z_stream stream = {};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string ReadInParts(const std::string& path, int parts, const ReadGraphOptions& options) {
  const auto file = graph_internal::GraphFile::Open(path, options);
  if (!file.ok()) return std::string(file.status().message());
  const graph_internal::Header& header = file->header();

  // Ids, or names in brackets. An end that is not there is (kNoTarget, "").
  using End = std::pair<int64_t, std::string>;
  std::vector<std::tuple<End, End, std::string>> edges;
  const auto keep = [&](std::span<const graph_internal::FileEdge> chunk,
                        const graph_internal::NameList& names) {
    const auto end = [&](int64_t vertex) {
      if (vertex == graph_internal::kNoTarget) return End(vertex, "");
      if (options.names) return End(0, absl::StrCat("[", std::string(names[vertex]), "]"));
      return End(vertex, absl::StrCat(vertex));
    };
    for (const auto& [source, target, weight, imaginary] : chunk) {
      edges.emplace_back(end(source), end(target),
                         std::isnan(weight) ? "" : absl::StrCat(":", weight));
    }
  };
  graph_internal::Fault first;
  graph_internal::Tally total;
  int64_t lines = 0;
  for (int part = 0; part < parts; ++part) {
    graph_internal::Tally tally;
    const graph_internal::Fault fault = file->Read({part, parts}, lines, keep, tally);
    if (fault.offset < first.offset) first = fault;
    total = total + tally;
    lines += file->CountLines({part, parts});
  }
  if (!first) first = file->Check(total);
  if (first) return std::string(file->Explain(first).message());

  std::ranges::sort(edges);
  std::string text = header.last_id > 0 ? absl::StrCat("[", header.last_id, "]") : "";
  for (const auto& [source, target, weight] : edges) {
    absl::StrAppend(&text, text.empty() ? "" : " ", source.second);
    if (target.second.empty()) continue;
    absl::StrAppend(&text, header.undirected ? "-" : ">", target.second, weight);
  }
  for (const std::string& warning : file->Warnings(total)) absl::StrAppend(&text, "\n", warning);
  return text;
}

}  // namespace garray::test
