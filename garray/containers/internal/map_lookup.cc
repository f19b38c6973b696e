#include "garray/containers/internal/map_lookup.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/use.h"
#include "garray/check/internal/watch.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/node_tables.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/remote_searches.h"
#include "garray/containers/internal/served_map.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_writer.h"
#include "garray/exchange/internal/inquiry.h"
#include "garray/exchange/internal/rounds.h"
#include "garray/exchange/internal/router.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

absl::Status CheckResults(const FieldList& keys, int64_t results) {
  if (keys.size() == results) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("there are ", keys.size(), " keys but room for ", results, " results"));
}

// Finds the keys at the positions `position_of(i)`, for each i below `count`. It reads without
// locks, and looks again for a key whose table a writer changed meanwhile.
template <class Format, class PositionOf>
void FindOnNode(const MapCore& map, const Format& format, const FieldList& keys, int64_t count,
                PositionOf position_of, Answer answer) {
  NodeTables& tables = map.tables();
  std::string value(format.value.size, '\0');
  void* const out = format.value.is_string() ? static_cast<void*>(&value) : value.data();
  int64_t taken = 0;
  RunPipeline(
      format, /*inserting=*/false,
      [&](Search& search) {
        if (taken == count) return false;
        search.number = position_of(taken++);
        search.probe = Probe::Of(format, keys.Get(search.number, format.key));
        search.table = tables.Of(map.Owner(search.probe.key, search.probe.hash));
        return true;
      },
      [&](const Search& search) {
        std::optional<bool> found = TryRead(format, *search.table, search.probe, out);
        if (!found) [[unlikely]]
          found = ReadEntry(map, search.probe.key, out);
        answer(search.number, *found ? std::optional<Field>(value) : std::nullopt);
        return true;
      });
}

// Searches the table of `rank`, which is on this node and which nobody is writing. `next(format,
// search)` sets a key and its number. `found(format, search, value)` gets the results in order.
// Each returns whether to go on.
template <class Next, class Found>
void SearchIdleTable(const MapCore& map, int rank, Next next, Found found) {
  WithFormat(map.format(), [&, idle = map.tables().Of(rank)](const auto& format) {
    const Geometry geometry = idle->geometry;
    const DirectBlock block(idle->memory);
    const Table table(format, geometry, block);
    RunPipeline(
        format, /*inserting=*/false,
        [&](Search& search) {
          search.table = idle;
          return next(format, search);
        },
        [&](const Search& search) {
          const int64_t slot = table.Find(search.probe);
          return found(format, search,
                       slot == kNoSlot ? std::nullopt : std::optional(table.Value(slot)));
        });
  });
}

void FindLocked(const MapCore& map, int rank, std::span<const Lookup> lookups, Answer answer) {
  auto next = lookups.begin();
  SearchIdleTable(
      map, rank,
      [&](const auto& /*format*/, Search& search) {
        if (next == lookups.end()) return false;
        search.probe = next->probe;
        search.number = next++->position;
        return true;
      },
      [&](const auto& /*format*/, const Search& search, std::optional<Field> value) {
        answer(search.number, value);
        return true;
      });
}

// Returns the positions of `count` keys, counted from `first`, roughly in the order of their places
// in the tables. If they are many, those searched together then lie close enough for a plain get.
// Keys on this node come first, and keep their order.
std::vector<uint32_t> InTableOrder(const MapCore& map, const FieldList& keys, int64_t first,
                                   int64_t count) {
  constexpr int64_t kParts = 256;
  const Geometry geometry = map.geometry();
  std::vector<uint8_t> parts(count);
  std::array<uint32_t, kParts> starts = {};
  WithFormat(map.format(), [&](const auto& format) {
    for (int64_t i = 0; i < count; ++i) {
      const Probe probe = Probe::Of(format, keys.Get(first + i, format.key));
      const int far = map.window().Direct(map.Owner(probe.key, probe.hash)) == nullptr ? 1 : 0;
      parts[i] = static_cast<uint8_t>(far * (1 + geometry.PartOf(probe.hash, kParts - 1)));
      ++starts[parts[i]];
    }
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint32_t{0});
  std::vector<uint32_t> order(count);
  for (uint32_t i = 0; i < count; ++i) order[starts[parts[i]]++] = i;
  return order;
}

// Finds the keys at the positions `first + order[i]`, by one-sided reads.
template <class Position>
absl::Status FindAcrossNodes(const MapCore& map, const FieldList& keys, int64_t first,
                             const std::vector<Position>& order, Answer answer) {
  constexpr int64_t kAhead = 16;
  // Writers have to wait while so many keys are searched.
  const int64_t at_once = std::min<int64_t>(
      65536, map.team().options().buffer_bytes / 4 / RemoteSearches::kBytesPerPiece);
  const int64_t count = std::ssize(order);
  RemoteSearches remote(map, answer);
  absl::flat_hash_map<int, std::vector<Lookup>> by_owner;
  std::vector<int> owners;
  for (int64_t done = 0; done < count; done += at_once) {
    WithFormat(map.format(), [&](const auto& format) {
      for (int64_t i = done; i < std::min(done + at_once, count); ++i) {
        if (i + kAhead < count) keys.Prefetch(first + order[i + kAhead]);
        const Probe probe = Probe::Of(format, keys.Get(first + order[i], format.key));
        const int owner = map.Owner(probe.key, probe.hash);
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
      const bool outsize = std::ssize(lookups) > 2 * at_once / map.team().size();
      lookups.clear();
      if (outsize) lookups.shrink_to_fit();
    }
    owners.clear();
  }
  return absl::OkStatus();
}

// Finds the keys of this node as FindOnNode does, and calls `ask(format, owner, position, key)` for
// the others. It calls `asked` once all of those are passed on, so that they travel meanwhile.
template <class PositionOf, class Ask, class Asked>
void FindNear(const MapCore& map, const FieldList& keys, int64_t count, PositionOf position_of,
              Answer answer, Ask ask, Asked asked) {
  constexpr size_t kMostNear = 4096;
  std::vector<int64_t> near;
  WithFormat(map.format(), [&, keys](const auto& format) {
    const auto find_near = [&] {
      FindOnNode(map, format, keys, std::ssize(near), [&](int64_t i) { return near[i]; }, answer);
      near.clear();
      map.window().NoteRead();
    };
    for (int64_t i = 0; i < count; ++i) {
      const Field key = keys.Get(position_of(i), format.key);
      if (const int owner = map.Owner(key, Probe::Of(format, key).hash);
          map.window().Direct(owner) == nullptr) {
        ask(format, owner, position_of(i), key);
        continue;
      }
      near.push_back(position_of(i));
      if (near.size() < kMostNear) continue;
      find_near();
      map.team().Progress();
    }
    asked();
    if (!near.empty()) find_near();
  });
}

template <class PositionOf>
absl::Status FindServed(const MapCore& map, const FieldList& keys, int64_t count,
                        PositionOf position_of, Answer answer) {
  ServedFinds far(map, answer);
  FindNear(
      map, keys, count, position_of, answer,
      [&far](const auto& format, int owner, int64_t position, Field key) {
        far.Add(format, owner, position, key);
      },
      [&far] { far.SendAll(); });
  return far.Finish();
}

absl::Status FindEach(const MapCore& map, const FieldList& keys, Answer answer) {
  if (map.window().served() != nullptr)
    return FindServed(map, keys, keys.size(), std::identity(), answer);
  if (map.window().one_node()) {
    map.window().NoteRead();
    WithFormat(map.format(), [&](const auto& format) {
      FindOnNode(map, format, keys, keys.size(), std::identity(), answer);
    });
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

// SearchIdleTable for packed keys, which are numbered from 0.
template <class Found>
void SearchPacked(const MapCore& map, int rank, Inquiry::Messages keys, Found found) {
  const std::byte* at = keys.data();
  int64_t number = 0;
  const auto next = [&](const auto& format, Search& search) {
    if (at == keys.data() + keys.size()) return false;
    search.probe = Probe::Of(format, UnpackField(at, format.key));
    search.number = number++;
    return true;
  };
  SearchIdleTable(map, rank, next, found);
}

// A question is a packed key. Its answer is one of these, and after kFound the packed value.
enum class Reply : uint8_t { kAbsent, kFound, kTooLong };

Inquiry::Lengths UsualLengths(const MapFormat& format) {
  const auto usual = [](const ElementType& type) {
    return type.is_string() ? 32 : std::min<int64_t>(type.size, 64);
  };
  return {usual(format.key), 1 + usual(format.value), /*fixed=*/false};
}

// The keys and values that are too long for the inquiry are read one-sidedly after it.
absl::Status AskOwners(const MapCore& map, const FieldList& keys, Inquiry& inquiry, Answer answer) {
  using Messages = Inquiry::Messages;
  std::vector<int64_t> too_long;  // Their positions.
  const auto ask = [&](int64_t first, int64_t count) {
    WithFormat(map.format(), [&, keys](const auto& format) {
      for (int64_t i = first; i < first + count; ++i) {
        const Field key = keys.Get(i, format.key);
        const int64_t bytes = PackedBytes(key, format.key);
        if (bytes > inquiry.longest_question()) [[unlikely]] {
          too_long.push_back(i);
          continue;
        }
        std::byte* at = inquiry.Ask(map.Owner(key, Probe::Of(format, key).hash), i, bytes);
        Pack(at, key, format.key);
      }
    });
  };
  const auto reply = [&](Messages questions, Rounds::Bucket& answers) {
    size_t answered = 0;
    SearchPacked(map, map.team().rank(), questions,
                 [&](const auto& format, const Search& search, std::optional<Field> value) {
                   const int64_t bytes = value ? 1 + PackedBytes(*value, format.value) : 1;
                   const bool fits = bytes <= inquiry.longest_answer();
                   if (answers.room() < (fits ? bytes : 1)) return false;
                   std::byte* at = answers.cursor;
                   *at++ = static_cast<std::byte>(!fits   ? Reply::kTooLong
                                                  : value ? Reply::kFound
                                                          : Reply::kAbsent);
                   if (value && fits) Pack(at, *value, format.value);
                   answers.cursor = at;
                   answered += PackedBytes(search.probe.key, format.key);
                   return true;
                 });
    return answered;
  };
  const auto store = [&](Messages answers, Inquiry::Positions positions) {
    const ElementType type = map.format().value;
    int64_t count = 0;
    for (const std::byte* at = answers.data(); at < answers.data() + answers.size(); ++count) {
      const auto kind = static_cast<Reply>(*at++);
      if (kind == Reply::kTooLong) {
        too_long.push_back(positions[count]);
        continue;
      }
      answer(positions[count],
             kind == Reply::kFound ? std::optional(UnpackField(at, type)) : std::nullopt);
    }
    return count;
  };
  const auto read_on_node = [&](int owner, Messages questions, Inquiry::Positions positions) {
    SearchPacked(map, owner, questions,
                 [&](const auto& /*format*/, const Search& search, std::optional<Field> value) {
                   answer(positions[search.number], value);
                   return true;
                 });
  };
  GARRAY_RETURN_IF_ERROR(inquiry.Run(keys.size(), {ask, reply, store, read_on_node}));
  return Catch([&] {
    if (map.window().served() == nullptr) return FindAcrossNodes(map, keys, 0, too_long, answer);
    return FindServed(
        map, keys, std::ssize(too_long), [&](int64_t i) { return too_long[i]; }, answer);
  });
}

// The same on a team that routes, where a rank has no bucket for each owner. So the position of a
// key travels before it, and comes back before its answer.
absl::Status AskThroughGateways(const MapCore& map, const FieldList& keys, Answer answer) {
  using Messages = std::span<const std::byte>;
  static constexpr ElementType kPosition = kElementType<int64_t>;
  const MapFormat& format = map.format();
  const auto ask = [&](Router& router) {
    const auto send = [&](const auto& /*format*/, int owner, int64_t position, Field key) {
      if (std::ssize(key) > format.max_entry_bytes) return answer(position, std::nullopt);
      std::byte* at = router.Append(owner, kPosition.size + PackedBytes(key, format.key));
      Pack(at, ToField(position), kPosition);
      Pack(at, key, format.key);
    };
    FindNear(map, keys, keys.size(), std::identity(), answer, send, [] {});
    return absl::OkStatus();
  };
  const auto reply = [&](int asker, Messages questions, Router& replies) {
    const DirectBlock block(map.Own().memory);
    const Table table(format, map.Own().geometry, block);
    for (const std::byte* at = questions.data(); at < questions.data() + questions.size();) {
      const Field position = UnpackField(at, kPosition);
      const int64_t slot = table.Find(Probe::Of(format, UnpackField(at, format.key)));
      const int64_t bytes = slot == kNoSlot ? 0 : PackedBytes(table.Value(slot), format.value);
      std::byte* out = replies.Append(asker, kPosition.size + 1 + bytes);
      Pack(out, position, kPosition);
      *out++ = static_cast<std::byte>(slot == kNoSlot ? Reply::kAbsent : Reply::kFound);
      if (slot != kNoSlot) Pack(out, table.Value(slot), format.value);
    }
  };
  const auto store = [&](int /*owner*/, Messages replies) {
    for (const std::byte* at = replies.data(); at < replies.data() + replies.size();) {
      const auto position = FromField<int64_t>(UnpackField(at, kPosition));
      const bool found = static_cast<Reply>(*at++) == Reply::kFound;
      answer(position, found ? std::optional(UnpackField(at, format.value)) : std::nullopt);
    }
  };
  return Router::Ask(StateOf(map.team()), kFindCollectively, ask, reply, store);
}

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
  TeamState& team = StateOf(map.team());
  absl::Status own = CheckResults(keys, results);
  std::optional<Inquiry> inquiry;
  if (own.ok() && !map.window().one_node() && !Router::Routes(team)) {
    own = CatchOutOfMemory([&] { inquiry.emplace(team, UsualLengths(map.format())); });
  }
  GARRAY_RETURN_IF_ERROR(map.Begin(kFindCollectively, {}, own));
  if (map.team().options().stats && !map.window().one_node()) CountKeys(map, keys, nullptr);
  if (Router::Routes(team)) return AskThroughGateways(map, keys, answer);
  if (inquiry) {
    own = map.label().Blame(AskOwners(map, keys, *inquiry, answer));
  } else {
    own = Catch([&] { return FindAll(map, keys, results, answer); });
  }
  return SyncAndAgree(team, "the end of HashMap::CollectiveFind", {}, own);
}

}  // namespace garray::internal
