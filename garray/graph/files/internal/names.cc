#include "garray/graph/files/internal/names.h"

#include <filesystem>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace garray::graph_internal {
namespace {

std::filesystem::path WithoutGz(const std::string& path) {
  return absl::EndsWithIgnoreCase(path, ".gz") ? path.substr(0, path.size() - 3) : path;
}

bool Exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// The file beside `path` that has `extension`, or nothing.
std::string Beside(const std::string& path, const std::string& extension) {
  const std::string stem = WithoutGz(path).replace_extension().string();
  for (const std::string& spelling : {extension, absl::AsciiStrToUpper(extension)}) {
    for (const char* packing : {"", ".gz", ".GZ"}) {
      std::string other = absl::StrCat(stem, spelling, packing);
      if (Exists(other)) return other;
    }
  }
  return "";
}

}  // namespace

std::string Extension(const std::string& path) {
  return absl::AsciiStrToLower(WithoutGz(path).extension().string());
}

GraphFormat FormatOfName(const std::string& path) {
  const std::string extension = Extension(path);
  if (extension == ".mtx" || extension == ".mm") return GraphFormat::kMatrixMarket;
  if (extension == ".graph" || extension == ".metis") return GraphFormat::kMetis;
  if (extension == ".gr" || extension == ".dimacs") return GraphFormat::kDimacs;
  if (extension == ".adjlist") return GraphFormat::kAdjacencyList;
  return GraphFormat::kEdgeList;
}

absl::StatusOr<GraphPaths> FindGraphPaths(const std::string& path) {
  const std::string extension = Extension(path);
  if (extension == ".e") return GraphPaths{path, Beside(path, ".v")};
  if (extension != ".v" || !Exists(path)) return GraphPaths{path, ""};
  const std::string edges = Beside(path, ".e");
  if (!edges.empty()) return GraphPaths{edges, path};
  return absl::NotFoundError(
      absl::StrCat(path, " lists only vertices, and no .e file with the edges is beside it"));
}

}  // namespace garray::graph_internal
