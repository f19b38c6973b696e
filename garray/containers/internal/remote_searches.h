#ifndef GARRAY_CONTAINERS_INTERNAL_REMOTE_SEARCHES_H_
#define GARRAY_CONTAINERS_INTERNAL_REMOTE_SEARCHES_H_

#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/group.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_lookup.h"
#include "garray/containers/internal/probe.h"

namespace garray::internal {

// The search for one key of a list.
struct Lookup {
  // What it reads next: a group, a slot, a key in the heap, the value's part of the slot, or a
  // value in the heap.
  enum class Step : uint8_t { kGroup, kSlot, kLongKey, kValue, kLongValue };

  Probe probe;
  int64_t position;

  int64_t group = 0;
  SlotSet candidates = {};  // The first is being tried.
  uint32_t string_size = 0;
  bool passed = false;  // See Group::WasPassed.
  Step step = Step::kGroup;
};

// Table::Find for many keys at once, in tables on other nodes whose locks the caller holds. Each
// pass takes every search one read further, with one get for all that are alike: an indexed one, or
// a plain one from the first to the last if they lie close together.
class RemoteSearches {
 public:
  // One more piece of an indexed get costs more than this many bytes of a plain one.
  static constexpr int64_t kBytesPerPiece = 256;

  RemoteSearches(const MapCore& map, Answer answer)
      : map_(map), answer_(answer), most_words_(map.team().options().buffer_bytes / 32) {}
  RemoteSearches(const RemoteSearches&) = delete;
  RemoteSearches& operator=(const RemoteSearches&) = delete;
  // After an exception, gets may still be on their way into its buffers.
  ~RemoteSearches() {
    if (!gets_.empty()) map_.window().FlushAll();
  }

  // Borrows `lookups` until Run returns.
  void Add(int rank, std::span<Lookup> lookups);
  void Run();

 private:
  // Reads are alike if they have the same rank, step and number of words. Different steps read
  // parts of a table that lie far apart.
  using ReadKind = std::tuple<int, Lookup::Step, int64_t>;
  struct Reads {
    std::vector<int64_t> offsets;
    std::vector<Lookup*> lookups;
  };
  struct Get {
    int rank;
    std::span<Lookup* const> lookups;
    std::span<const int64_t> places;  // Of each one's words, in `words`.
    std::unique_ptr<uint64_t[]> words;
  };

  // Notes the read that `lookup` needs next, for the next pass.
  void Want(int rank, Lookup& lookup, Lookup::Step step, int64_t at, int64_t words);
  // Returns how many words it fetches, and overwrites `offsets` with the `places` of the get.
  int64_t StartGet(ReadKind kind, std::span<int64_t> offsets, std::span<Lookup* const> lookups);
  void FinishGets();

  // Takes `lookup` one step further, now that the `words` that it wanted are here.
  void Advance(int rank, Lookup& lookup, const uint64_t* words);
  void TryCandidate(int rank, Lookup& lookup);
  void ReadValue(int rank, Lookup& lookup, const uint64_t* words);
  bool IsKey(const Lookup& lookup, const uint64_t* words, size_t size) const;
  int64_t SlotAt(const Lookup& lookup) const;

  const MapCore& map_;
  Answer answer_;
  int64_t most_words_;  // For one get. All in flight take under twice as many.
  absl::node_hash_map<ReadKind, Reads> wanted_;
  std::pair<const ReadKind, Reads>* last_wanted_ = nullptr;
  std::vector<Get> gets_;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_REMOTE_SEARCHES_H_
