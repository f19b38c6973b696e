#ifndef GARRAY_GRAPH_INTERNAL_COURIER_H_
#define GARRAY_GRAPH_INTERNAL_COURIER_H_

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"

namespace garray::graph_internal {

// Carries values between own vertices and their ghosts, in rounds among a graph's peers.
class Courier {
 public:
  // What a round is for. Ranks that differ in it get an error, and not each other's messages.
  enum class Purpose : uint8_t {
    kRefresh,
    kRefreshChanged,
    kReduce,
    kReduceChanged,
    kCount,
    kPush,
    kPull,
  };
  enum class Flow : uint8_t { kToGhosts, kToOwners };

  // Collective. `owner` is the class that messages name.
  static absl::StatusOr<Courier> Create(const Team& team, std::shared_ptr<const Part> part,
                                        const char* owner);

  const Team& team() const { return team_; }
  const Part& part() const {
    if (part_ == nullptr) Abort(absl::StrCat("a ", owner_, " was used after it was moved from"));
    return *part_;
  }
  // Ends the job unless `other`, which is a set's, is this part.
  void RequireSamePart(const Part* other) const;

  // Collective. Calls `pack`, which fills the outboxes and returns a total. Sends them, and returns
  // all ranks' totals joined. If `pack` runs out of memory on one rank, all get ResourceExhausted.
  template <class Pack, class Join, class Total = std::invoke_result_t<Pack>>
  absl::StatusOr<Total> Round(Purpose purpose, Pack pack, Join join) {
    struct Outcome {
      Total total;
      Notice notice;
    };
    GARRAY_RETURN_IF_ERROR(part().CheckOpen());
    Outcome own = {{}, {purpose}};
    try {
      own.total = pack();
    } catch (const std::bad_alloc&) {
      own.notice.out_of_memory = true;
      for (size_t peer = 0; peer < part_->peers.size(); ++peer) exchange_.outbox(peer).clear();
    }
    const absl::StatusOr<Outcome> all =
        exchange_.CollectiveRound(own, [&](const Outcome& a, const Outcome& b) {
          return Outcome{join(a.total, b.total), Notice::Join(a.notice, b.notice)};
        });
    if (all.ok() && !all->notice.out_of_memory && !all->notice.mixed) [[likely]]
      return all->total;
    return Explain(own.notice, all.ok() ? absl::StatusOr<Notice>(all->notice) : all.status());
  }
  // The same with no total.
  template <class Pack>
  absl::Status Round(Purpose purpose, Pack pack) {
    return Round(purpose, [&] { return pack(), false; }, std::logical_or<>()).status();
  }

  // ---- Lists of records, each of a trivially copyable type. ----

  template <class Record>
  void Append(size_t peer, const Record& record) {
    std::array<Word, WordsFor(sizeof(Record))> words = {};
    std::memcpy(words.data(), static_cast<const void*>(&record), sizeof(Record));
    std::vector<Word>& outbox = exchange_.outbox(peer);
    for (const Word word : words) outbox.push_back(word);
  }
  template <class Record, class Visit>
  void ForEachRecord(size_t peer, Visit visit) const {
    const std::span<const Word> words = exchange_.inbox(peer);
    for (size_t at = 0; at < words.size(); at += WordsFor(sizeof(Record))) {
      visit(Read<Record>(&words[at]));
    }
  }

  // ---- Values of all vertices that are ghosts somewhere, or of all ghosts. ----

  template <Flow kFlow, class ValueOf>
  void PackAll(ValueOf value_of) {
    using T = std::invoke_result_t<ValueOf, LocalVertex>;
    for (size_t i = 0; const Peer& peer : part_->peers) {
      const uint32_t count = Count < kFlow == Flow::kToGhosts > (peer);
      std::vector<Word>& outbox = exchange_.outbox(i++);
      outbox.resize(WordsFor(count * sizeof(T)));
      auto* at = reinterpret_cast<std::byte*>(outbox.data());
      for (uint32_t position = 0; position < count; ++position, at += sizeof(T)) {
        const T value = value_of(At < kFlow == Flow::kToGhosts > (peer, position));
        std::memcpy(at, static_cast<const void*>(&value), sizeof(T));
      }
    }
  }
  // Calls `take(vertex, value)`.
  template <Flow kFlow, class T, class Take>
  void UnpackAll(Take take) const {
    for (size_t i = 0; const Peer& peer : part_->peers) {
      const auto* at = reinterpret_cast<const std::byte*>(exchange_.inbox(i++).data());
      const uint32_t count = Count < kFlow == Flow::kToOwners > (peer);
      for (uint32_t position = 0; position < count; ++position, at += sizeof(T)) {
        take(At < kFlow == Flow::kToOwners > (peer, position), Read<T>(at));
      }
    }
  }

  // ---- Values of some: of an own vertex for its ghosts, or of a ghost for its owner. ----

  template <class T>
  void PackOne(LocalVertex vertex, const T& value) {
    const auto send = [&](Link link) { Append(link.peer, Placed<T>{link.position, value}); };
    if (!part_->IsOwn(vertex)) return send(part_->LinkOfGhost(vertex));
    for (const Link link : part_->links.Row(part_->OffsetOf(vertex))) send(link);
  }
  template <Flow kFlow, class T, class Take>
  void UnpackSome(Take take) const {
    for (size_t i = 0; const Peer& peer : part_->peers) {
      ForEachRecord<Placed<T>>(i++, [&](const Placed<T>& record) {
        take(At < kFlow == Flow::kToOwners > (peer, record.position), record.value);
      });
    }
  }

  // ---- Bytes, in a round that waits for the peers alone, and so agrees on nothing. ----

  // The message for a peer, which has so many `bytes` from now on.
  std::byte* Reserve(size_t peer, size_t bytes) {
    exchange_.outbox(peer).resize(WordsFor(bytes));
    return reinterpret_cast<std::byte*>(exchange_.outbox(peer).data());
  }
  absl::Status RoundAmongPeers() { return exchange_.Round(); }
  // The message from a peer, if it has so many `bytes`.
  std::optional<const std::byte*> Received(size_t peer, size_t bytes) const {
    if (exchange_.inbox(peer).size() != WordsFor(bytes)) return std::nullopt;
    return reinterpret_cast<const std::byte*>(exchange_.inbox(peer).data());
  }

 private:
  using Word = uint32_t;

  // What each rank adds to a round.
  struct Notice {
    static Notice Join(Notice a, Notice b) {
      return {a.purpose, a.mixed || b.mixed || a.purpose != b.purpose,
              a.out_of_memory || b.out_of_memory};
    }

    Purpose purpose;
    bool mixed = false;  // The purposes differ.
    bool out_of_memory = false;
  };

  template <class T>
  struct Placed {
    uint32_t position;  // As in Link.
    T value;
  };

  Courier(Team team, std::shared_ptr<const Part> part, const char* owner,
          NeighborExchange<Word> exchange)
      : team_(std::move(team)),
        part_(std::move(part)),
        owner_(owner),
        exchange_(std::move(exchange)) {}

  static constexpr size_t WordsFor(size_t bytes) {
    return (bytes + sizeof(Word) - 1) / sizeof(Word);
  }
  template <class T>
  static T Read(const void* at) {
    T value;
    std::memcpy(static_cast<void*>(&value), at, sizeof(T));
    return value;
  }

  // The vertices that this rank shares with `peer`: the own ones, or the ghosts.
  template <bool kOwn>
  static uint32_t Count(const Peer& peer) {
    return kOwn ? static_cast<uint32_t>(peer.boundary.size()) : peer.ghosts;
  }
  template <bool kOwn>
  static LocalVertex At(const Peer& peer, uint32_t position) {
    return kOwn ? peer.boundary[position] : peer.Ghost(position);
  }

  // Collective. The error of a round that went wrong.
  absl::Status Explain(Notice own, const absl::StatusOr<Notice>& all) const;

  Team team_;
  std::shared_ptr<const Part> part_;
  const char* owner_;
  NeighborExchange<Word> exchange_;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_COURIER_H_
