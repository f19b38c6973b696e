#include "garray/graph/vertex_names.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/internal/ranges.h"

namespace garray {

absl::StatusOr<std::string> VertexNames::Name(int64_t id) const {
  GARRAY_ASSIGN_OR_RETURN(std::vector<std::string> names, Names({&id, 1}));
  return std::move(names[0]);
}

absl::StatusOr<std::vector<std::string>> VertexNames::Names(std::span<const int64_t> ids) const {
  return graph_internal::CatchShortage(
      ends_.team(), "VertexNames", [&]() -> absl::StatusOr<std::vector<std::string>> {
        GARRAY_ASSIGN_OR_RETURN(const std::vector<Box<1>> ranges,
                                graph_internal::GatherRanges(ends_, ids, "VertexNames: id"));
        GARRAY_ASSIGN_OR_RETURN(const std::vector<uint8_t> bytes,
                                graph_internal::GetRanges(bytes_, ranges));
        std::vector<std::string> names;
        names.reserve(ids.size());
        for (auto* next = reinterpret_cast<const char*>(bytes.data());
             const Box<1>& range : ranges) {
          next += names.emplace_back(next, range.size()).size();
        }
        return names;
      });
}

absl::StatusOr<int64_t> VertexNames::Id(std::string_view name) const {
  const std::string one(name);
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> ids, Ids({&one, 1}));
  return ids[0];
}

absl::StatusOr<std::vector<int64_t>> VertexNames::Ids(std::span<const std::string> names) const {
  const auto missing = [](const std::string& name) {
    return absl::NotFoundError(
        absl::StrCat("no vertex is named \"", absl::Utf8SafeCEscape(name), "\""));
  };
  if (size() == 0 && !names.empty()) return missing(names[0]);
  return graph_internal::CatchShortage(
      ends_.team(), "VertexNames", [&]() -> absl::StatusOr<std::vector<int64_t>> {
        // Binary searches, side by side, for the last name that is not after the wanted one.
        std::vector<int64_t> ids(names.size(), 0);
        std::vector<int64_t> probes(names.size());
        for (int64_t width = size(); width > 1; width -= width / 2) {
          for (size_t i = 0; i < ids.size(); ++i) probes[i] = ids[i] + (width / 2);
          GARRAY_ASSIGN_OR_RETURN(const std::vector<std::string> found, Names(probes));
          for (size_t i = 0; i < ids.size(); ++i) {
            if (found[i] <= names[i]) ids[i] = probes[i];
          }
        }
        GARRAY_ASSIGN_OR_RETURN(const std::vector<std::string> found, Names(ids));
        const auto wrong = std::ranges::mismatch(names, found).in1;
        if (wrong != names.end()) return missing(*wrong);
        return ids;
      });
}

}  // namespace garray
