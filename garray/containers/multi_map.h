#ifndef GARRAY_CONTAINERS_MULTI_MAP_H_
#define GARRAY_CONTAINERS_MULTI_MAP_H_

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/containers/hash_map.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_lists.h"
#include "garray/containers/internal/map_lookup.h"
#include "garray/containers/internal/map_update.h"
#include "garray/containers/internal/multi_map_values.h"
#include "garray/containers/internal/typed_map.h"
#include "garray/team/team.h"

namespace garray {

// A map from each key to a list of values, to which any rank appends in amortized constant time.
// docs/containers.md is its manual.
//
// K, V, Hash and Equal are as for HashMap, and so are the calls and their errors. The values of a
// key lie together at its owner, in the order in which they took effect, and take up to
// 2,000,000,000 bytes; a string takes 4 more than its length. In the options, `capacity` counts
// keys, and `string_bytes` is the mean length of a key with all its values.
template <class K, class V, class Hash = void, class Equal = void>
class MultiMap {
  using Lists = HashMap<K, std::string, Hash, Equal>;

  static_assert(
      internal::String<V> || internal::Portable<V>,
      "a value is a std::string, or a trivially copyable type that is no pointer or view, "
      "or a std::pair of such types");

 public:
  using Options = HashMapOptions;
  using Key = internal::ViewOf<K>;
  using Value = internal::ViewOf<V>;
  using Keys = internal::ListOf<K>;
  using Values = internal::ListOf<V>;
  using Outcomes = typename Lists::Outcomes;

  // Collective.
  static absl::StatusOr<MultiMap> Create(const Team& team, const Options& options = {}) {
    return Make(team, options, {});
  }
  template <internal::Places<Key> Function>
  static absl::StatusOr<MultiMap> Create(const Team& team, const Options& options, Function place) {
    return Make(team, options, internal::PlacementOf<K>(std::move(place)));
  }
  absl::Status Free() { return lists_.Free(); }

  const Team& team() const { return lists_.team(); }
  const std::string& name() const { return lists_.name(); }
  int Owner(const Key& key) const { return lists_.Owner(key); }

  // Calls `visit(key, values)` for each of this rank's keys, with a std::span<const Value> that is
  // valid until it returns. From a Sync until then, no rank writes to the map.
  template <std::invocable<const Key&, std::span<const Value>> Visitor>
  void ForEachLocal(Visitor visit) const {
    std::vector<Value> values;
    for (const auto& [key, packed] : lists_.Local()) {
      internal::UnpackValues<V>(packed, values);
      visit(key, std::span<const Value>(values));
    }
  }

  // ---- One-sided. A key that is absent has no values. ----

  std::vector<V> Find(const Key& key) const {
    std::vector<V> values;
    internal::UnpackValues<V>(lists_.Find(key).value_or(""), values);
    return values;
  }
  bool Contains(const Key& key) const { return lists_.Contains(key); }

  absl::Status Append(const Key& key, const Value& value) {
    return WriteEntry(core(), internal::ToField(key), internal::PackedValue<V>(value),
                      internal::kAppendChange)
        .status();
  }
  // Erases all values of the key. Returns whether it had any.
  absl::StatusOr<bool> Erase(const Key& key) { return lists_.Erase(key); }

  absl::Status Find(Keys keys, internal::List<std::vector<V>> results) const {
    return FindAll(core(), keys, std::ssize(results), AnswersInto(results));
  }
  absl::Status AppendEach(Keys keys, Values values, Outcomes outcomes = {}) {
    const internal::PackedValues packed(values, kElementType<V>);
    return WriteEach(core(), {keys, packed.list(), outcomes}, internal::kAppendChange);
  }
  absl::Status EraseEach(Keys keys, Outcomes outcomes = {}) {
    return lists_.EraseEach(keys, outcomes);
  }

  // ---- Collective. ----

  absl::Status CollectiveFind(Keys keys, internal::List<std::vector<V>> results) const {
    return FindCollectively(core(), keys, std::ssize(results), AnswersInto(results));
  }
  absl::Status CollectiveAppend(Keys keys, Values values) {
    return AppendCollectively(core(), "MultiMap::CollectiveAppend", keys, values);
  }
  absl::Status CollectiveErase(Keys keys) { return lists_.CollectiveErase(keys); }

  // The number of keys.
  absl::StatusOr<int64_t> CollectiveSize() const { return lists_.CollectiveSize(); }
  absl::Status Reserve(int64_t capacity, std::optional<int64_t> string_bytes = {}) {
    return lists_.Reserve(capacity, string_bytes);
  }
  absl::Status Shrink(int64_t capacity = 0) { return lists_.Shrink(capacity); }
  absl::Status Compact() { return lists_.Compact(); }

 private:
  friend struct internal::MultiMapAccess;

  explicit MultiMap(Lists lists) : lists_(std::move(lists)) {}

  static absl::StatusOr<MultiMap> Make(const Team& team, const Options& options,
                                       internal::MapCore::Placement placement) {
    internal::MapFormat format = internal::FormatOf<K, std::string, Hash, Equal>();
    format.listed = kElementType<V>;
    GARRAY_ASSIGN_OR_RETURN(auto core,
                            internal::MapCore::Create(team, format, options, std::move(placement)));
    return MultiMap(internal::MapAccess::Share<Lists>(std::move(core)));
  }

  static auto AnswersInto(std::span<std::vector<V>> results) {
    return [results](int64_t position, std::optional<internal::Field> packed) {
      internal::UnpackValues<V>(packed.value_or(""), results[position]);
    };
  }

  internal::MapCore& core() const { return *internal::MapAccess::CoreOf(lists_); }

  Lists lists_;
};

// The way in for the library's other parts.
struct internal::MultiMapAccess {
  template <class K, class V, class Hash, class Equal>
  static const std::shared_ptr<MapCore>& CoreOf(const MultiMap<K, V, Hash, Equal>& map) {
    return MapAccess::CoreOf(map.lists_);
  }
};

}  // namespace garray

#endif  // GARRAY_CONTAINERS_MULTI_MAP_H_
