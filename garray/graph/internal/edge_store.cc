#include "garray/graph/internal/edge_store.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {
namespace {

constexpr size_t kChunkEdges = size_t{1} << 18;

}  // namespace

absl::Status MixedVertices() {
  return absl::InvalidArgumentError("some vertices have names and others ids: use one kind");
}

bool EdgeStore::Admit(int64_t id) {
  if (id >= 0 && ids_.size() < kMostLocalVertices) [[likely]]
    return true;
  if (!error_.ok()) return false;
  error_ = id < 0 ? absl::InvalidArgumentError(absl::StrCat("vertex id ", id, " is negative"))
                  : TooManyVertices("one rank named");
  return false;
}

void EdgeStore::Attempt(auto grow) {
  try {
    if (!out_of_memory_) grow();
  } catch (const std::bad_alloc&) {
    out_of_memory_ = true;
    chunks_.clear();  // So that the program has room to reach Build.
  }
}

void EdgeStore::AddVertex(int64_t id) {
  RequireNotMovedFrom();
  Attempt([&] {
    if (Admit(IdOf(id))) ids_.IndexOf(id);
  });
}

void EdgeStore::AddVertex(std::string_view name) {
  RequireNotMovedFrom();
  IdOf(name);
}

int64_t EdgeStore::IdOf(std::string_view name) {
  constexpr int64_t kLargestId = std::numeric_limits<int64_t>::max();
  if (has_ids_ && error_.ok()) error_ = MixedVertices();
  if ((name.empty() || name.size() > kLongestName) && error_.ok()) {
    error_ = absl::InvalidArgumentError(absl::StrCat("a vertex's name has ", name.size(),
                                                     " bytes, and must have 1 to ", kLongestName));
  }
  // The name's hash, or if another name has that, the next free number.
  int64_t id = static_cast<int64_t>(absl::Hash<std::string_view>()(name)) & kLargestId;
  Attempt([&] {
    for (; error_.ok() && Admit(id); id = id == kLargestId ? 0 : id + 1) {
      const uint32_t index = ids_.IndexOf(id);
      if (index == names_.size()) names_.Add(name);
      if (names_[index] == name) return;
    }
  });
  return id;
}

std::string EdgeStore::Describe(int64_t id) {
  if (has_ids_) return absl::StrCat(id);
  return absl::StrCat("\"", absl::Utf8SafeCEscape(std::string(names_[ids_.IndexOf(id)])), "\"");
}

void EdgeStore::StoreQueued() {
  const std::span<const Edge> edges(queue_.data(), std::exchange(queued_, 0));
  Attempt([&] { Store(edges); });
}

void EdgeStore::Store(std::span<const Edge> edges) {
  for (const Edge& edge : edges) {
    ids_.Prefetch(edge.source);
    ids_.Prefetch(edge.target);
  }
  for (const auto [source, target, weight] : edges) {
    if (!std::isfinite(weight) && error_.ok()) {
      error_ = absl::InvalidArgumentError(absl::StrCat("the edge from ", Describe(source), " to ",
                                                       Describe(target), " has weight ", weight,
                                                       ", which is not finite"));
    }
    if (!Admit(source) || !Admit(target)) continue;
    if (chunks_.empty() || chunks_.back().edges.size() == kChunkEdges) {
      Chunk& fresh = chunks_.emplace_back();
      if (chunks_.size() > 1) fresh.edges.reserve(kChunkEdges);
      if (chunks_.size() > 1 && weighted_) fresh.weights.reserve(kChunkEdges);
    }
    Chunk& chunk = chunks_.back();
    if (weighted_) {
      chunk.weights.resize(chunk.edges.size(), 1);
      chunk.weights.push_back(weight + 0.0);  // Turns -0 into 0.
    }
    chunk.edges.push_back({ids_.IndexOf(source), ids_.IndexOf(target)});
  }
}

absl::Status EdgeStore::Finish(int rank) {
  RequireNotMovedFrom();
  StoreQueued();
  if (error_.ok()) return out_of_memory_ ? OutOfMemory("GraphBuilder", rank) : error_;
  return {error_.code(), absl::StrCat("GraphBuilder: ", error_.message(), " (rank ", rank, ")")};
}

}  // namespace garray::graph_internal
