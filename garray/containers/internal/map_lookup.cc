#include "garray/containers/internal/map_lookup.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/use.h"
#include "garray/check/internal/watch.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/remote_searches.h"
#include "garray/containers/internal/table.h"
#include "garray/exchange/internal/router.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr const char* kCollectiveFind = "HashMap::CollectiveFind";

absl::Status CheckResults(const FieldList& keys, int64_t results) {
  if (keys.size() == results) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("there are ", keys.size(), " keys but room for ", results, " results"));
}

template <class Format>
void FindOnNode(const MapCore& map, const Format& format, const FieldList& keys, Answer answer) {
  const Geometry geometry = map.geometry();
  const int ranks = map.team().size();
  std::string value(format.value.size, '\0');
  void* const out = format.value.is_string() ? static_cast<void*>(&value) : value.data();
  int64_t position = 0;
  RunPipeline(
      format, geometry, /*inserting=*/false,
      [&](Search& search) {
        if (position == keys.size()) return false;
        search.probe = Probe::Of(format, keys.Get(position, format.key));
        search.number = position++;
        search.memory = map.window().Direct(search.probe.Owner(ranks));
        return true;
      },
      [&](const Search& search) {
        const UnlockedBlock block(search.memory);
        bool found = Table(format, geometry, block).Read(search.probe, out);
        if (!block.Valid()) [[unlikely]]
          found = ReadEntry(map, search.probe.key, out);
        answer(search.number, found ? std::optional<Field>(value) : std::nullopt);
        return true;
      });
}

// Searches the table at `memory`, which nobody is writing, and calls `found(number, slot, value)`.
template <class Take, class Found>
void SearchStill(const MapCore& map, std::byte* memory, Take take, Found found) {
  WithFormat(map.format(), [&](const auto& format) {
    const Geometry geometry = map.geometry();
    const DirectBlock block(memory);
    const Table table(format, geometry, block);
    RunPipeline(
        format, geometry, /*inserting=*/false,
        [&](Search& search) {
          search.memory = memory;
          return take(format, search);
        },
        [&](const Search& search) {
          const int64_t slot = table.Find(search.probe);
          found(search.number, slot, slot == kNoSlot ? Field() : table.Value(slot));
          return true;
        });
  });
}

void FindLocked(const MapCore& map, int rank, std::span<const Lookup> lookups, Answer answer) {
  auto next = lookups.begin();
  SearchStill(
      map, map.window().Direct(rank),
      [&](const auto& /*format*/, Search& search) {
        if (next == lookups.end()) return false;
        search.probe = next->probe;
        search.number = next++->position;
        return true;
      },
      [&](int64_t position, int64_t slot, Field value) {
        answer(position, slot == kNoSlot ? std::nullopt : std::optional(value));
      });
}

// Returns the positions of `count` keys, counted from `first`, roughly in the order of their places
// in the tables. If they are many, a chunk's keys then lie close enough for a plain get.
// Keys on this node come first, and keep their order.
std::vector<uint32_t> InTableOrder(const MapCore& map, const FieldList& keys, int64_t first,
                                   int64_t count) {
  constexpr int64_t kParts = 256;
  const Geometry geometry = map.geometry();
  const int ranks = map.team().size();
  std::vector<uint8_t> parts(count);
  std::array<uint32_t, kParts> starts = {};
  WithFormat(map.format(), [&](const auto& format) {
    for (int64_t i = 0; i < count; ++i) {
      const Probe probe = Probe::Of(format, keys.Get(first + i, format.key));
      const int far = map.window().Direct(probe.Owner(ranks)) == nullptr ? 1 : 0;
      parts[i] = static_cast<uint8_t>(far * (1 + geometry.PartOf(probe.hash, kParts - 1)));
      ++starts[parts[i]];
    }
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint32_t{0});
  std::vector<uint32_t> order(count);
  for (uint32_t i = 0; i < count; ++i) order[starts[parts[i]]++] = i;
  return order;
}

absl::Status FindAcrossNodes(const MapCore& map, const FieldList& keys, int64_t first,
                             std::span<const uint32_t> order, Answer answer) {
  constexpr int64_t kAhead = 16;
  // Writers wait while a chunk is searched.
  const int64_t chunk = std::min<int64_t>(
      65536, map.team().options().buffer_bytes / 4 / RemoteSearches::kBytesPerPiece);
  const int64_t count = std::ssize(order);
  RemoteSearches remote(map, answer);
  absl::flat_hash_map<int, std::vector<Lookup>> by_owner;
  std::vector<int> owners;
  for (int64_t done = 0; done < count; done += chunk) {
    WithFormat(map.format(), [&](const auto& format) {
      for (int64_t i = done; i < std::min(done + chunk, count); ++i) {
        if (i + kAhead < count) keys.Prefetch(first + order[i + kAhead]);
        const Probe probe = Probe::Of(format, keys.Get(first + order[i], format.key));
        const int owner = probe.Owner(map.team().size());
        std::vector<Lookup>& lookups = by_owner[owner];
        if (lookups.empty()) owners.push_back(owner);
        lookups.push_back({probe, first + order[i]});
      }
    });
    GARRAY_RETURN_IF_ERROR(WithOwnerLocks(map.label(), map.window(), owners, LockMode::kShared,
                                          [&](std::span<const int> granted) {
                                            for (const int rank : granted) {
                                              if (map.window().Direct(rank) == nullptr) {
                                                remote.Add(rank, by_owner[rank]);
                                              } else {
                                                FindLocked(map, rank, by_owner[rank], answer);
                                              }
                                            }
                                            remote.Run();
                                          }));
    for (const int owner : owners) {
      std::vector<Lookup>& lookups = by_owner[owner];
      const bool outsize = std::ssize(lookups) > 2 * chunk / map.team().size();
      lookups.clear();
      if (outsize) lookups.shrink_to_fit();
    }
    owners.clear();
  }
  return absl::OkStatus();
}

absl::Status FindEach(const MapCore& map, const FieldList& keys, Answer answer) {
  if (map.window().one_node()) {
    map.window().NoteRead();
    WithFormat(map.format(), [&](const auto& format) { FindOnNode(map, format, keys, answer); });
    return absl::OkStatus();
  }
  // Ordering takes five bytes a key.
  const int64_t most = std::min<int64_t>(map.team().options().buffer_bytes / 4 / 5, 1 << 30);
  for (int64_t first = 0; first < keys.size(); first += most) {
    GARRAY_RETURN_IF_ERROR(FindAcrossNodes(
        map, keys, first, InTableOrder(map, keys, first, std::min(most, keys.size() - first)),
        answer));
  }
  return absl::OkStatus();
}

// One exchange of keys for the owners, and one of their replies, which keep that order.
class Round {
 public:
  Round(const MapCore& map, Answer answer)
      : map_(map), answer_(answer), asked_(map.team().size()), slots_(map.team().size()) {}

  // Asks from `position` on, until some owner has its share, and moves `position` past those keys.
  absl::Status Run(const FieldList& keys, int64_t& position) {
    GARRAY_RETURN_IF_ERROR(
        Exchange([&](Router& router) { Ask(router, keys, position); }, &Round::SearchOwn));
    return Exchange([&](Router& router) { Reply(router); }, &Round::TakeReplies);
  }

 private:
  struct Asked {
    std::vector<int64_t> positions;
    size_t answered = 0;
  };

  template <class Produce>
  absl::Status Exchange(Produce produce, void (Round::*deliver)(int, std::span<const std::byte>)) {
    return Router::Run(
        StateOf(map_.team()), kCollectiveFind, map_.team().options().buffer_bytes,
        [&](Router& router) {
          produce(router);
          return absl::OkStatus();
        },
        [&](int source, std::span<const std::byte> bytes, bool /*alone*/) {
          (this->*deliver)(source, bytes);
        });
  }

  void Ask(Router& router, const FieldList& keys, int64_t& position) {
    for (Asked& asked : asked_) asked.positions.clear(), asked.answered = 0;
    // Few enough that what was found is still in the cache for the reply.
    const int64_t most = std::min<int64_t>(1 << 17, map_.team().options().buffer_bytes / 128);
    const auto share = static_cast<size_t>(std::max<int64_t>(most / router.ranks(), 64));
    WithFormat(map_.format(), [&](const auto& format) {
      int64_t i = position;
      for (; i < keys.size(); ++i) {
        const Field key = keys.Get(i, format.key);
        if (std::ssize(key) > map_.format().max_entry_bytes) [[unlikely]] {
          answer_(i, std::nullopt);
          continue;
        }
        const int owner = Probe::Of(format, key).Owner(router.ranks());
        if (asked_[owner].positions.size() == share) break;
        asked_[owner].positions.push_back(i);
        SendRecord(router, owner, PackedBytes(key, format.key),
                   [&](std::byte* at) { Pack(at, key, format.key); });
      }
      position = i;
    });
  }

  void SearchOwn(int source, std::span<const std::byte> bytes) {
    const std::byte* at = bytes.data();
    std::vector<int64_t>& slots = slots_[source];
    SearchStill(
        map_, map_.Own().memory,
        [&](const auto& format, Search& search) {
          if (at == bytes.data() + bytes.size()) return false;
          search.probe = Probe::Of(format, UnpackField(at, format.key));
          return true;
        },
        [&](int64_t /*number*/, int64_t slot, Field /*value*/) { slots.push_back(slot); });
  }

  void Reply(Router& router) {
    WithFormat(map_.format(), [&](const auto& format) {
      const DirectBlock block(map_.Own().memory);
      const Geometry geometry = map_.geometry();
      const Table table(format, geometry, block);
      for (int step = 1; step <= router.ranks(); ++step) {
        const int rank = (map_.team().rank() + step) % router.ranks();
        for (const int64_t slot : slots_[rank]) {
          if (slot == kNoSlot) {
            *router.Append(rank, 1) = std::byte{0};
            continue;
          }
          const Field value = table.Value(slot);
          SendRecord(router, rank, 1 + PackedBytes(value, format.value), [&](std::byte* at) {
            *at++ = std::byte{1};
            Pack(at, value, format.value);
          });
        }
        slots_[rank].clear();
      }
    });
  }

  void TakeReplies(int source, std::span<const std::byte> bytes) {
    Asked& asked = asked_[source];
    const ElementType type = map_.format().value;
    for (const std::byte* at = bytes.data(); at < bytes.data() + bytes.size();) {
      const bool found = *at++ != std::byte{0};
      answer_(asked.positions[asked.answered++],
              found ? std::optional(UnpackField(at, type)) : std::nullopt);
    }
  }

  const MapCore& map_;
  Answer answer_;
  std::vector<Asked> asked_;                 // By owner.
  std::vector<std::vector<int64_t>> slots_;  // By the rank that asked.
};

}  // namespace

absl::Status FindAll(const MapCore& map, const FieldList& keys, int64_t results, Answer answer) {
  GARRAY_RETURN_IF_ERROR(map.label().Blame(map.window().CheckOpen()));
  GARRAY_RETURN_IF_ERROR(map.label().Blame(CheckResults(keys, results)));
  absl::Status status;
  status.Update(CatchOutOfMemory([&] { status = FindEach(map, keys, answer); }));
  GARRAY_RETURN_IF_ERROR(map.label().Blame(status));
  if (const Watch* watch = map.watch()) {
    for (const int owner : CountKeys(map, keys, nullptr)) watch->Acquire(owner, kManyKeys);
  }
  return absl::OkStatus();
}

absl::Status FindCollectively(const MapCore& map, const FieldList& keys, int64_t results,
                              Answer answer) {
  GARRAY_RETURN_IF_ERROR(map.Begin(kCollectiveFind, {}, CheckResults(keys, results)));
  if (map.window().one_node()) {
    return SyncAndAgree(StateOf(map.team()), "the end of HashMap::CollectiveFind", {},
                        Catch([&] { return FindAll(map, keys, results, answer); }));
  }
  if (map.team().options().stats) CountKeys(map, keys, nullptr);
  Round round(map, answer);
  int64_t position = 0;
  for (bool more = true; more;) {
    GARRAY_RETURN_IF_ERROR(round.Run(keys, position));
    GARRAY_ASSIGN_OR_RETURN(more, map.team().AllReduce(position < keys.size(), Op::kOr));
  }
  return absl::OkStatus();
}

}  // namespace garray::internal
