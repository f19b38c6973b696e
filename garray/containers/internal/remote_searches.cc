#include "garray/containers/internal/remote_searches.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "garray/base/internal/memory.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/group.h"
#include "garray/containers/internal/string_heap.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {
namespace {

using Step = Lookup::Step;

Field AsField(const uint64_t* words, size_t size) {
  return {reinterpret_cast<const char*>(words), size};
}

// The length is rounded up to its size class, so that more reads are alike and share a get.
int64_t WordsToRead(const StringRef& ref) { return ChunkWords(SizeClassOf(WordsFor(ref.size()))); }

}  // namespace

void RemoteSearches::Add(int rank, std::span<Lookup> lookups) {
  const Geometry& geometry = map_.geometry();
  for (Lookup& lookup : lookups) {
    lookup.group = geometry.Home(lookup.probe.hash);
    Want(rank, lookup, Step::kGroup, geometry.GroupAt(lookup.group), Group::kWords);
  }
}

void RemoteSearches::Run() {
  while (!wanted_.empty()) {
    auto pass = std::exchange(wanted_, {});
    last_wanted_ = nullptr;
    int64_t in_flight = 0;
    for (auto& [kind, reads] : pass) {
      const auto most = static_cast<size_t>(std::max<int64_t>(most_words_ / std::get<2>(kind), 1));
      for (size_t first = 0; first < reads.offsets.size(); first += most) {
        const size_t count = std::min(most, reads.offsets.size() - first);
        in_flight += StartGet(kind, std::span(reads.offsets).subspan(first, count),
                              std::span(reads.lookups).subspan(first, count));
        if (in_flight < most_words_) continue;
        FinishGets();
        in_flight = 0;
      }
    }
    FinishGets();
  }
}

int64_t RemoteSearches::StartGet(ReadKind kind, std::span<int64_t> offsets,
                                 std::span<Lookup* const> lookups) {
  const auto [rank, step, length] = kind;
  const int64_t count = std::ssize(offsets);
  const auto [least, greatest] = std::ranges::minmax(offsets);
  const int64_t stretch = greatest + length - least;
  const bool close = stretch <= std::min(count * (length + (kBytesPerPiece / 8)), most_words_);
  const int64_t words = close ? stretch : count * length;
  gets_.push_back({rank, lookups, offsets, std::make_unique_for_overwrite<uint64_t[]>(words)});
  const Access get = {.kind = Access::Kind::kGet, .results = gets_.back().words.get()};
  if (close) {
    map_.window().Start(get, Patch::Run(rank, least, words));
  } else {
    map_.window().StartIndexed(get, rank, offsets, length);
  }
  for (int64_t i = 0; i < count; ++i) offsets[i] = close ? offsets[i] - least : i * length;
  return words;
}

void RemoteSearches::Want(int rank, Lookup& lookup, Step step, int64_t at, int64_t words) {
  const ReadKind kind = {rank, step, words};
  if (last_wanted_ == nullptr || last_wanted_->first != kind) {
    last_wanted_ = &*wanted_.try_emplace(kind).first;
  }
  lookup.step = step;
  last_wanted_->second.offsets.push_back(at);
  last_wanted_->second.lookups.push_back(&lookup);
}

void RemoteSearches::FinishGets() {
  constexpr size_t kAhead = 16;
  map_.window().FlushAll();
  for (const auto& [rank, lookups, places, words] : std::exchange(gets_, {})) {
    for (size_t i = 0; i < lookups.size(); ++i) {
      if (i + kAhead < lookups.size()) {
        PrefetchToRead(&words[places[i + kAhead]]);
        PrefetchToRead(lookups[i + kAhead]->probe.key.data());
      }
      Advance(rank, *lookups[i], &words[places[i]]);
    }
  }
}

void RemoteSearches::Advance(int rank, Lookup& lookup, const uint64_t* words) {
  const MapFormat& format = map_.format();
  switch (lookup.step) {
    case Step::kGroup: {
      const Group group = {{words[0], words[1]}};
      lookup.candidates = group.Candidates(lookup.probe.hash);
      lookup.passed = group.WasPassed(lookup.probe.hash);
      return TryCandidate(rank, lookup);
    }
    case Step::kSlot: {
      auto size = static_cast<size_t>(format.key.size);
      if (format.key.is_string()) {
        const StringRef ref = StringRef::At(words);
        size = ref.size();
        if (ref.in_heap()) {
          if (format.equal == nullptr && size != lookup.probe.key.size()) break;
          lookup.string_size = ref.size_in_heap;
          return Want(rank, lookup, Step::kLongKey, ref.chunk, WordsToRead(ref));
        }
      }
      if (IsKey(lookup, words, size))
        return ReadValue(rank, lookup, words + WordsInSlot(format.key));
      break;
    }
    case Step::kLongKey:
      if (!IsKey(lookup, words, lookup.string_size)) break;
      return Want(rank, lookup, Step::kValue, SlotAt(lookup) + WordsInSlot(format.key),
                  WordsInSlot(format.value));
    case Step::kValue:
      return ReadValue(rank, lookup, words);
    case Step::kLongValue:
      return answer_(lookup.position, AsField(words, lookup.string_size));
  }
  lookup.candidates.DropFirst();
  TryCandidate(rank, lookup);
}

void RemoteSearches::TryCandidate(int rank, Lookup& lookup) {
  const Geometry& geometry = map_.geometry();
  if (!lookup.candidates.empty()) {
    return Want(rank, lookup, Step::kSlot, SlotAt(lookup),
                WordsInSlot(map_.format().key) + WordsInSlot(map_.format().value));
  }
  lookup.group = geometry.Next(lookup.group);
  if (!lookup.passed || lookup.group == geometry.Home(lookup.probe.hash)) {
    return answer_(lookup.position, std::nullopt);
  }
  Want(rank, lookup, Step::kGroup, geometry.GroupAt(lookup.group), Group::kWords);
}

void RemoteSearches::ReadValue(int rank, Lookup& lookup, const uint64_t* words) {
  const ElementType& type = map_.format().value;
  if (!type.is_string()) return answer_(lookup.position, AsField(words, type.size));
  const StringRef ref = StringRef::At(words);
  if (!ref.in_heap()) return answer_(lookup.position, AsField(words, ref.size()));
  lookup.string_size = ref.size_in_heap;
  Want(rank, lookup, Step::kLongValue, ref.chunk, WordsToRead(ref));
}

bool RemoteSearches::IsKey(const Lookup& lookup, const uint64_t* words, size_t size) const {
  const Field key = lookup.probe.key;
  const auto equal = map_.format().equal;
  return equal != nullptr ? equal(AsField(words, size), key) : AsField(words, size) == key;
}

int64_t RemoteSearches::SlotAt(const Lookup& lookup) const {
  return map_.geometry().KeyAt(map_.format(),
                               (lookup.group * Group::kSlots) + lookup.candidates.first());
}

}  // namespace garray::internal
