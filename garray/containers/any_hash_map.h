#ifndef GARRAY_CONTAINERS_ANY_HASH_MAP_H_
#define GARRAY_CONTAINERS_ANY_HASH_MAP_H_

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_buffer.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/handle.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/hash_map.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"
#include "garray/team/team.h"

namespace garray {

// A borrowed list of an AnyHashMap's keys or values, of exactly their type. Pass any contiguous
// range, for strings of std::string or std::string_view; or {type, bytes, count}.
class AnyList {
 public:
  template <std::ranges::contiguous_range Range, class T = std::ranges::range_value_t<Range>>
  AnyList(const Range& items)  // NOLINT(google-explicit-constructor): a view.
      : type_(kElementType<std::conditional_t<std::same_as<T, std::string_view>, std::string, T>>),
        fields_(std::ranges::data(items), std::ranges::size(items)) {}

  // `count` items end to end. If `type` is that of strings, each is a std::string_view.
  AnyList(ElementType type, const void* items, int64_t count);

  ElementType type() const { return type_; }
  int64_t size() const { return fields_.size(); }

 private:
  friend class AnyHashMap;

  ElementType type_;
  internal::FieldList fields_;
};

// A hash map whose key and value types are run-time values. HashMap<K, V> is its typed face, and
// each converts to the other with no copy.
//
// Each call means what HashMap's does, but returns every mistake, and never ends the job. A list of
// another type is InvalidArgument, and the message names both. A single key or value is converted,
// as by AnyValue::ConvertTo. Keys are compared by their bytes, except that in a map made here a
// floating-point 0 equals -0, and a NaN any other.
//
// Copies refer to the same map.
class AnyHashMap {
 public:
  using Options = HashMapOptions;

  // Collective.
  static absl::StatusOr<AnyHashMap> Create(const Team& team, ElementType key_type,
                                           ElementType value_type, const Options& options = {});

  // NOLINTBEGIN(google-explicit-constructor)
  template <class K, class V, class Hash, class Equal>
  AnyHashMap(HashMap<K, V, Hash, Equal>& map) : core_(internal::MapAccess::CoreOf(map)) {}
  template <class K, class V, class Hash, class Equal>
  AnyHashMap(HashMap<K, V, Hash, Equal>&& map) : AnyHashMap(map) {}
  // NOLINTEND(google-explicit-constructor)

  // Returns InvalidArgument, naming both, unless the map is from K to V. Every face hashes and
  // compares keys as the one that created the map, so a Hash is refused if that had none.
  template <class K, class V, class Hash = void, class Equal = void>
  absl::StatusOr<HashMap<K, V, Hash, Equal>> As() const {
    GARRAY_RETURN_IF_ERROR(CheckIs(kElementType<K>, kElementType<V>, !std::is_void_v<Hash>));
    return internal::MapAccess::Share<HashMap<K, V, Hash, Equal>>(core_.pointer());
  }

  // Collective. Frees the memory now, for every face and copy.
  absl::Status Free() { return core_->Free(); }

  const Team& team() const { return core_->team(); }
  const std::string& name() const { return core_->label().name(); }
  ElementType key_type() const { return core_->format().key; }
  ElementType value_type() const { return core_->format().value; }
  absl::StatusOr<int> Owner(const AnyValue& key) const;
  int64_t capacity_per_rank() const { return core_->geometry().room().entries; }
  int64_t max_entry_bytes() const { return core_->format().max_entry_bytes; }

  // Calls `visit(key, value)` for each of this rank's entries. From a Sync until it returns, no
  // rank writes to the map.
  absl::Status ForEachLocal(
      absl::FunctionRef<void(const AnyValue& key, const AnyValue& value)> visit) const;

  // ---- One key. ----

  absl::StatusOr<std::optional<AnyValue>> Find(const AnyValue& key) const;
  absl::StatusOr<bool> Contains(const AnyValue& key) const;
  absl::StatusOr<bool> Insert(const AnyValue& key, const AnyValue& value);
  absl::StatusOr<bool> InsertOrAssign(const AnyValue& key, const AnyValue& value);
  absl::StatusOr<bool> Erase(const AnyValue& key);
  // Compares bytes.
  absl::StatusOr<std::optional<AnyValue>> CompareExchange(const AnyValue& key,
                                                          const AnyValue& expected,
                                                          const AnyValue& desired);

  // For values that are numbers.
  absl::Status Accumulate(const AnyValue& key, const AnyValue& value, Op op = Op::kSum);
  absl::StatusOr<std::optional<AnyValue>> FetchOp(const AnyValue& key, const AnyValue& value,
                                                  Op op);
  absl::StatusOr<AnyValue> FetchAdd(const AnyValue& key, const AnyValue& value);

  // ---- A list of keys. Results come in its order. ----

  absl::Status Find(const AnyList& keys, std::span<std::optional<AnyValue>> results) const;
  // Faster, for values that are no strings. The value of a key that is not `found` stays as it was.
  absl::Status Find(const AnyList& keys, const AnyBuffer<void>& values,
                    std::span<bool> found) const;

  absl::Status InsertEach(const AnyList& keys, const AnyList& values,
                          std::span<KeyOutcome> outcomes = {});
  absl::Status InsertOrAssignEach(const AnyList& keys, const AnyList& values,
                                  std::span<KeyOutcome> outcomes = {});
  absl::Status AccumulateEach(const AnyList& keys, const AnyList& values, Op op = Op::kSum,
                              std::span<KeyOutcome> outcomes = {});
  absl::Status EraseEach(const AnyList& keys, std::span<KeyOutcome> outcomes = {});

  // ---- Collectives, which the owners apply. They grow any map as needed. ----

  absl::Status CollectiveFind(const AnyList& keys,
                              std::span<std::optional<AnyValue>> results) const;
  absl::Status CollectiveFind(const AnyList& keys, const AnyBuffer<void>& values,
                              std::span<bool> found) const;
  absl::Status CollectiveInsert(const AnyList& keys, const AnyList& values);
  absl::Status CollectiveInsertOrAssign(const AnyList& keys, const AnyList& values);
  absl::Status CollectiveAccumulate(const AnyList& keys, const AnyList& values, Op op = Op::kSum);
  // One `value` serves all keys.
  absl::Status CollectiveAccumulate(const AnyList& keys, const AnyValue& value, Op op = Op::kSum);
  absl::Status CollectiveErase(const AnyList& keys);

  absl::StatusOr<int64_t> CollectiveSize() const { return core_->Size(); }
  absl::Status Reserve(int64_t capacity, std::optional<int64_t> string_bytes = {}) {
    return core_->Reserve(capacity, string_bytes);
  }
  absl::Status Shrink(int64_t capacity = 0) { return core_->Shrink(capacity); }
  absl::Status Compact() { return core_->Compact(); }

 private:
  friend class CheckpointItem;
  friend class CheckpointReader;

  explicit AnyHashMap(std::shared_ptr<internal::MapCore> core) : core_(std::move(core)) {}

  absl::Status CheckIs(ElementType key, ElementType value, bool has_hash) const;

  internal::Handle<std::shared_ptr<internal::MapCore>> core_;
};

}  // namespace garray

#endif  // GARRAY_CONTAINERS_ANY_HASH_MAP_H_
