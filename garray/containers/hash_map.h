#ifndef GARRAY_CONTAINERS_HASH_MAP_H_
#define GARRAY_CONTAINERS_HASH_MAP_H_

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/handle.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/hash_map_options.h"  // IWYU pragma: export
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_lists.h"
#include "garray/containers/internal/map_lookup.h"
#include "garray/containers/internal/map_ops.h"
#include "garray/containers/internal/map_update.h"
#include "garray/containers/internal/typed_map.h"
#include "garray/containers/key_outcome.h"  // IWYU pragma: export
#include "garray/containers/local_entries.h"
#include "garray/team/team.h"

namespace garray {

// A map whose entries are spread over the ranks of a team by a hash of their keys, the same in
// every run. docs/containers.md is its manual.
//
// K and V are each trivially copyable, a std::pair of such types, or std::string for any bytes. No
// key is reserved. Keys are hashed and compared by their bytes; where equal keys can differ in
// bytes (padding, floating point), supply a stateless `Hash` and `Equal`.
//
// Calls are one-sided unless they say that they are collective. Each one-sided call takes effect at
// one moment before it returns, and needs no map call by the owner. A write that fails changes
// nothing: ResourceExhausted if the owner has no room, InvalidArgument for an entry over
// max_entry_bytes(). Functions that the program passes in do not communicate.
//
// The destructor waits for nobody. The memory is freed as an Array's is.
template <class K, class V, class Hash = void, class Equal = void>
class HashMap {
  template <class Item>
  using List = internal::List<Item>;  // As std::span<Item>.

  static_assert((internal::String<K> || internal::Portable<K>) &&
                    (internal::String<V> || internal::Portable<V>),
                "a key or a value is a std::string, or a trivially copyable type that is no "
                "pointer or view, or a std::pair of such types");
  static_assert(internal::kBytewise<K> || !internal::Portable<K> || !std::is_void_v<Equal>,
                "equal keys of this type can differ in their bytes: supply a Hash and an Equal");
  static_assert(std::is_void_v<Equal> || !std::is_void_v<Hash>, "an Equal needs a Hash");

 public:
  using key_type = K;     // NOLINT(*-identifier-naming)
  using mapped_type = V;  // NOLINT(*-identifier-naming)
  using Options = HashMapOptions;
  // K and V, or std::string_view for a string.
  using Key = internal::ViewOf<K>;
  using Value = internal::ViewOf<V>;
  // Types of parameters only: pass any contiguous range of K or Key, and of V or Value.
  using Keys = internal::ListOf<K>;
  using Values = internal::ListOf<V>;

  using Outcomes = List<KeyOutcome>;  // One for each key, or none.

  // Collective. Returns ResourceExhausted if some node lacks the memory, and FailedPrecondition for
  // a map that grows on the rma transport.
  static absl::StatusOr<HashMap> Create(const Team& team, const Options& options = {}) {
    GARRAY_ASSIGN_OR_RETURN(auto core, internal::MapCore::Create(
                                           team, internal::FormatOf<K, V, Hash, Equal>(), options));
    return HashMap(std::move(core));
  }
  // The same with a placement: a key's owner is the integer `place(key)`, as a uint64_t, modulo the
  // team's size. That is the same on every rank and for equal keys. Within an owner, keys still
  // spread by their hash. Related keys may crowd one owner, so let the map grow.
  template <internal::Places<Key> Function>
  static absl::StatusOr<HashMap> Create(const Team& team, const Options& options, Function place) {
    GARRAY_ASSIGN_OR_RETURN(
        auto core, internal::MapCore::Create(team, internal::FormatOf<K, V, Hash, Equal>(), options,
                                             internal::PlacementOf<K>(std::move(place))));
    return HashMap(std::move(core));
  }

  HashMap(HashMap&&) noexcept = default;
  HashMap& operator=(HashMap&&) noexcept = default;

  // Collective. Frees the memory now. Afterwards, reaching for an entry is an error.
  absl::Status Free() { return core_->Free(); }

  const Team& team() const { return core_->team(); }
  const std::string& name() const { return core_->label().name(); }
  int Owner(const Key& key) const { return OwnerOfKey(*core_, internal::ToField(key)); }
  // The entries that each rank has room for; if the map grows, this rank for now.
  int64_t capacity_per_rank() const { return core_->geometry().room().entries; }
  // The most bytes of a key and its value together: 8 under MaxMessageBytes, so about 16 MiB.
  int64_t max_entry_bytes() const { return core_->format().max_entry_bytes; }

  // This rank's entries. From a Sync until it is done with them, no rank writes to the map.
  //
  // They are copies: `for (auto&& [key, value] : map.Local()) value += 1;` compiles, and leaves the
  // map as it was. Write `const auto&`, which makes that an error, and use CollectiveVisit.
  LocalEntries<K, V> Local() const { return LocalEntries<K, V>(*core_); }

  // ---- One key. ----

  std::optional<V> Find(const Key& key) const {
    return internal::FindValue<V>(*core_, internal::ToField(key));
  }
  bool Contains(const Key& key) const { return ReadEntry(*core_, internal::ToField(key), nullptr); }

  // Return whether the key is new. If it is not, Insert changes nothing.
  absl::StatusOr<bool> Insert(const Key& key, const Value& value) {
    GARRAY_ASSIGN_OR_RETURN(const bool found, Write(key, value, internal::kInsertChange));
    return !found;
  }
  absl::StatusOr<bool> InsertOrAssign(const Key& key, const Value& value) {
    GARRAY_ASSIGN_OR_RETURN(const bool found, Write(key, value, internal::kAssignChange));
    return !found;
  }

  // Returns whether the key was there.
  absl::StatusOr<bool> Erase(const Key& key) {
    return WriteEntry(*core_, internal::ToField(key), {}, internal::kEraseChange);
  }

  // Stores `desired` if the key's value is `expected`. Returns the value from before either way, or
  // nothing for an absent key, which stays absent. Numbers are compared by their bytes.
  absl::StatusOr<std::optional<V>> CompareExchange(const Key& key, const Value& expected,
                                                   const Value& desired) {
    std::optional<V> before;
    auto swap = [&](const Value& held, const Value& value) {
      before.emplace(held);
      return internal::SameValue<V>(held, expected) ? std::optional<V>(value) : std::nullopt;
    };
    const internal::Merger<V, decltype(swap)> merger(swap);
    const Change change = merger.change(Change::IfAbsent::kSkip);
    GARRAY_RETURN_IF_ERROR(Write(key, desired,
                                 internal::kComparedAsBytes<V>
                                     ? change.IfExpected(internal::ToField(expected))
                                     : change)
                               .status());
    return before;
  }

  // Combines `value` into the key's value, or inserts it if the key is absent. The function returns
  // the new value, as `combine(held, value)`.
  absl::Status Accumulate(const Key& key, const Value& value, Op op = Op::kSum)
    requires internal::Number<V>
  {
    return FetchOp(key, value, op).status();
  }
  template <internal::NotOp Function>
  absl::Status Accumulate(const Key& key, const Value& value, Function combine) {
    return Write(key, value, internal::Merger<V, Function>(combine).change()).status();
  }
  // The same, which return the value from before: nothing, or for FetchAdd 0, if there was none.
  absl::StatusOr<std::optional<V>> FetchOp(const Key& key, const Value& value, Op op)
    requires internal::Number<V>
  {
    V before = V();
    GARRAY_ASSIGN_OR_RETURN(const bool found, FetchOpEntry(*core_, internal::ToField(key),
                                                           internal::ToField(value), op, &before));
    return found ? std::optional(before) : std::nullopt;
  }
  absl::StatusOr<V> FetchAdd(const Key& key, const Value& value)
    requires internal::Number<V>
  {
    GARRAY_ASSIGN_OR_RETURN(const std::optional<V> before, FetchOp(key, value, Op::kSum));
    return before.value_or(V());
  }

  // ---- A list of keys. Results come in its order. ----

  // Keeps many reads in flight. Each key is read at its own moment.
  absl::Status Find(Keys keys, List<std::optional<V>> results) const {
    return FindAll(*core_, keys, std::ssize(results), internal::AnswersInto<V>(results));
  }

  // The writes above for each key in turn, each at its own moment, in a few messages for each
  // owner. The writes of one key keep their order. If the lists are wrong, nothing is applied. A
  // write that finds no room fails alone: the call makes the others, and returns the first error.
  absl::Status InsertEach(Keys keys, Values values, Outcomes outcomes = {}) {
    return WriteEach(*core_, {keys, values, outcomes}, internal::kInsertChange);
  }
  absl::Status InsertOrAssignEach(Keys keys, Values values, Outcomes outcomes = {}) {
    return WriteEach(*core_, {keys, values, outcomes}, internal::kAssignChange);
  }
  absl::Status EraseEach(Keys keys, Outcomes outcomes = {}) {
    return WriteEach(*core_, {keys, {}, outcomes}, internal::kEraseChange);
  }
  absl::Status AccumulateEach(Keys keys, Values values, Op op = Op::kSum, Outcomes outcomes = {})
    requires internal::Number<V>
  {
    return internal::AccumulateEach(*core_, {keys, values, outcomes}, op);
  }
  // The function runs at the caller, so across nodes this is no faster than a call for each key.
  template <internal::NotOp Function>
  absl::Status AccumulateEach(Keys keys, Values values, Function combine, Outcomes outcomes = {}) {
    return WriteEach(*core_, {keys, values, outcomes},
                     internal::Merger<V, Function>(combine).change());
  }
  // These also return each key's value from `before`.
  absl::Status FetchOpEach(Keys keys, Values values, Op op, List<std::optional<V>> before,
                           Outcomes outcomes = {})
    requires internal::Number<V>
  {
    return internal::AccumulateEach(
        *core_, {keys, values, outcomes, internal::AnswersInto<V>(before), std::ssize(before)}, op);
  }
  absl::Status CompareExchangeEach(Keys keys, Values expected, Values desired,
                                   List<std::optional<V>> before, Outcomes outcomes = {})
    requires internal::kComparedAsBytes<V>
  {
    return WriteEach(
        *core_,
        {keys, desired, outcomes, internal::AnswersInto<V>(before), std::ssize(before), &expected},
        {Change::IfAbsent::kSkip, Change::IfPresent::kMerge, {}, Change::Rule::kIfExpected});
  }

  // ---- Collectives, which the owners apply. They grow any map as needed. ----
  //
  // Each rank passes its own lists, which may be empty. They begin and end with a Sync. One rank's
  // writes apply in its order. If any rank's lists are wrong, all get the error and nothing is
  // applied. If memory runs out or a function throws, all get the error, the map keeps its earlier
  // keys, and only some of the writes have been applied.

  absl::Status CollectiveFind(Keys keys, List<std::optional<V>> results) const {
    return FindCollectively(*core_, keys, std::ssize(results), internal::AnswersInto<V>(results));
  }
  absl::Status CollectiveInsert(Keys keys, Values values) {
    return UpdateCollectively(*core_,
                              {"HashMap::CollectiveInsert", keys, values, internal::kInsertChange});
  }
  absl::Status CollectiveInsertOrAssign(Keys keys, Values values) {
    return UpdateCollectively(
        *core_, {"HashMap::CollectiveInsertOrAssign", keys, values, internal::kAssignChange});
  }
  template <internal::NotOp Function>
  absl::Status CollectiveAccumulate(Keys keys, Values values, Function combine) {
    return AccumulateWith(keys, values, combine);
  }
  absl::Status CollectiveAccumulate(Keys keys, Values values, Op op = Op::kSum)
    requires internal::Number<V>
  {
    return AccumulateCollectively(*core_, keys, values, op);
  }
  // One `value` serves all keys.
  template <internal::Number Given>
  absl::Status CollectiveAccumulate(Keys keys, Given value, Op op = Op::kSum)
    requires internal::Number<V>
  {
    const auto each = static_cast<V>(value);
    return AccumulateCollectively(*core_, keys, {&each, static_cast<size_t>(keys.size()), 0}, op);
  }
  template <std::convertible_to<Value> Given, internal::NotOp Function>
    requires(!internal::MistakenFor<Given, V>)
  absl::Status CollectiveAccumulate(Keys keys, const Given& value, Function combine) {
    const auto each = static_cast<Value>(value);
    return AccumulateWith(keys, {&each, static_cast<size_t>(keys.size()), 0}, combine);
  }
  absl::Status CollectiveErase(Keys keys) {
    return UpdateCollectively(*core_,
                              {"HashMap::CollectiveErase", keys, {}, internal::kEraseChange});
  }
  // Each rank erases those of its own entries for which `doomed(key, value)`.
  template <std::predicate<const Key&, const Value&> Predicate>
  absl::Status CollectiveEraseIf(Predicate doomed) {
    return EraseCollectivelyIf(*core_, [&](internal::Field key, internal::Field value) -> bool {
      return doomed(internal::FromField<K>(key), internal::FromField<V>(value));
    });
  }

  // Each rank calls `visit(key, value)` for its own entries, which may change the V& `value`.
  template <std::invocable<const Key&, V&> Visitor>
  absl::Status CollectiveVisit(Visitor visit) {
    std::optional<V> held;
    return VisitCollectively(*core_, [&](internal::Field key, internal::Field value) {
      visit(internal::FromField<K>(key), held.emplace(internal::FromField<V>(value)));
      return internal::ToField(*held);
    });
  }

  // Collective. The number of entries.
  absl::StatusOr<int64_t> CollectiveSize() const { return core_->Size(); }

  // Collective. Makes room for `capacity` entries in all, with a margin for their uneven spread.
  // `string_bytes` is the mean length of an entry's strings, by default as last given.
  absl::Status Reserve(int64_t capacity, std::optional<int64_t> string_bytes = {}) {
    return core_->Reserve(capacity, string_bytes);
  }

  // Collective. Gives back the room beyond its entries, or beyond `capacity` if that is more.
  absl::Status Shrink(int64_t capacity = 0) { return core_->Shrink(capacity); }

  // Collective. Joins the gaps between strings into one free space.
  absl::Status Compact() { return core_->Compact(); }

 private:
  friend struct internal::MapAccess;

  using Change = internal::Change;

  explicit HashMap(std::shared_ptr<internal::MapCore> core) : core_(std::move(core)) {}

  absl::StatusOr<bool> Write(const Key& key, const Value& value, const Change& change) {
    return WriteEntry(*core_, internal::ToField(key), internal::ToField(value), change);
  }

  template <class Function>
  absl::Status AccumulateWith(const Keys& keys, const internal::FieldList& values,
                              Function& combine) {
    return UpdateCollectively(*core_, {internal::kCollectiveAccumulate, keys, values,
                                       internal::Merger<V, Function>(combine).change()});
  }

  internal::Handle<std::shared_ptr<internal::MapCore>> core_;
};

// The way in for the library's other packages.
struct internal::MapAccess {
  template <class K, class V, class Hash, class Equal>
  static const std::shared_ptr<MapCore>& CoreOf(const HashMap<K, V, Hash, Equal>& map) {
    return map.core_.pointer();
  }

  // `core` has the keys and values of Map.
  template <class Map>
  static Map Share(std::shared_ptr<MapCore> core) {
    return Map(std::move(core));
  }
};

}  // namespace garray

#endif  // GARRAY_CONTAINERS_HASH_MAP_H_
