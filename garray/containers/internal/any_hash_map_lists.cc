// AnyHashMap's calls on a list of keys.
#include <cstdint>
#include <cstring>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/any_buffer.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/any_hash_map.h"
#include "garray/containers/internal/any_field.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_lists.h"
#include "garray/containers/internal/map_lookup.h"
#include "garray/containers/internal/map_ops.h"
#include "garray/containers/internal/map_update.h"
#include "garray/containers/key_outcome.h"

namespace garray {
namespace internal {
namespace {

absl::Status CheckLists(const MapCore& map, const AnyList& keys, const AnyList* values = nullptr) {
  if (keys.size() < 0)
    return absl::InvalidArgumentError(absl::StrCat("there are ", keys.size(), " keys"));
  GARRAY_RETURN_IF_ERROR(CheckSameType(map.format().key, "the keys", keys.type()));
  return values ? CheckSameType(map.format().value, "the values", values->type())
                : absl::OkStatus();
}

absl::Status CheckPackedResults(const MapCore& map, const AnyList& keys,
                                const AnyBuffer<void>& values, std::span<bool> found) {
  GARRAY_RETURN_IF_ERROR(CheckLists(map, keys));
  if (map.format().value.is_string()) {
    return absl::InvalidArgumentError("its values are strings, which this call cannot return");
  }
  if (std::ssize(found) != values.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is room for ", values.size(), " values but ", found.size(), " flags"));
  }
  return CheckDense(map.format().value, "the values", values);
}

auto AnyAnswersInto(ElementType type, std::span<std::optional<AnyValue>> results) {
  return [=](int64_t position, std::optional<Field> value) {
    results[position] = value ? std::optional(ToAnyValue(type, *value)) : std::nullopt;
  };
}

auto PackedAnswersInto(const AnyBuffer<void>& values, std::span<bool> found) {
  return [found, out = static_cast<char*>(values.data()), bytes = values.type().size](
             int64_t position, std::optional<Field> value) {
    found[position] = value.has_value();
    if (value)
      WithSize(bytes,
               [&](auto size) { std::memcpy(out + (position * size), value->data(), size); });
  };
}

}  // namespace
}  // namespace internal

using internal::CheckLists;

AnyList::AnyList(ElementType type, const void* items, int64_t count)
    : type_(type),
      fields_(type.is_string()
                  ? internal::FieldList(static_cast<const std::string_view*>(items), count)
                  : internal::FieldList::Packed(items, count, type.size)) {}

absl::Status AnyHashMap::Find(const AnyList& keys,
                              std::span<std::optional<AnyValue>> results) const {
  GARRAY_RETURN_IF_ERROR(core_->label().Blame(CheckLists(*core_, keys)));
  return FindAll(*core_, keys.fields_, std::ssize(results),
                 internal::AnyAnswersInto(value_type(), results));
}

absl::Status AnyHashMap::Find(const AnyList& keys, const AnyBuffer<void>& values,
                              std::span<bool> found) const {
  GARRAY_RETURN_IF_ERROR(
      core_->label().Blame(internal::CheckPackedResults(*core_, keys, values, found)));
  return FindAll(*core_, keys.fields_, values.size(), internal::PackedAnswersInto(values, found));
}

absl::Status AnyHashMap::InsertEach(const AnyList& keys, const AnyList& values,
                                    std::span<KeyOutcome> outcomes) {
  GARRAY_RETURN_IF_ERROR(core_->label().Blame(CheckLists(*core_, keys, &values)));
  return WriteEach(*core_, {keys.fields_, values.fields_, outcomes}, internal::kInsertChange);
}

absl::Status AnyHashMap::InsertOrAssignEach(const AnyList& keys, const AnyList& values,
                                            std::span<KeyOutcome> outcomes) {
  GARRAY_RETURN_IF_ERROR(core_->label().Blame(CheckLists(*core_, keys, &values)));
  return WriteEach(*core_, {keys.fields_, values.fields_, outcomes}, internal::kAssignChange);
}

absl::Status AnyHashMap::AccumulateEach(const AnyList& keys, const AnyList& values, Op op,
                                        std::span<KeyOutcome> outcomes) {
  GARRAY_RETURN_IF_ERROR(core_->label().Blame(CheckLists(*core_, keys, &values)));
  return internal::AccumulateEach(*core_, {keys.fields_, values.fields_, outcomes}, op);
}

absl::Status AnyHashMap::EraseEach(const AnyList& keys, std::span<KeyOutcome> outcomes) {
  GARRAY_RETURN_IF_ERROR(core_->label().Blame(CheckLists(*core_, keys)));
  return WriteEach(*core_, {keys.fields_, {}, outcomes}, internal::kEraseChange);
}

// In the collectives, a rank whose lists are wrong joins the agreement with which the others begin.

absl::Status AnyHashMap::CollectiveFind(const AnyList& keys,
                                        std::span<std::optional<AnyValue>> results) const {
  const absl::Status own = CheckLists(*core_, keys);
  if (!own.ok()) return core_->Begin(internal::kFindCollectively, {}, own);
  return FindCollectively(*core_, keys.fields_, std::ssize(results),
                          internal::AnyAnswersInto(value_type(), results));
}

absl::Status AnyHashMap::CollectiveFind(const AnyList& keys, const AnyBuffer<void>& values,
                                        std::span<bool> found) const {
  const absl::Status own = internal::CheckPackedResults(*core_, keys, values, found);
  if (!own.ok()) return core_->Begin(internal::kFindCollectively, {}, own);
  return FindCollectively(*core_, keys.fields_, values.size(),
                          internal::PackedAnswersInto(values, found));
}

absl::Status AnyHashMap::CollectiveInsert(const AnyList& keys, const AnyList& values) {
  constexpr const char* kName = "HashMap::CollectiveInsert";
  if (const absl::Status own = CheckLists(*core_, keys, &values); !own.ok())
    return core_->Begin(kName, {}, own);
  return UpdateCollectively(*core_, {kName, keys.fields_, values.fields_, internal::kInsertChange});
}

absl::Status AnyHashMap::CollectiveInsertOrAssign(const AnyList& keys, const AnyList& values) {
  constexpr const char* kName = "HashMap::CollectiveInsertOrAssign";
  if (const absl::Status own = CheckLists(*core_, keys, &values); !own.ok())
    return core_->Begin(kName, {}, own);
  return UpdateCollectively(*core_, {kName, keys.fields_, values.fields_, internal::kAssignChange});
}

absl::Status AnyHashMap::CollectiveErase(const AnyList& keys) {
  constexpr const char* kName = "HashMap::CollectiveErase";
  if (const absl::Status own = CheckLists(*core_, keys); !own.ok())
    return core_->Begin(kName, {}, own);
  return UpdateCollectively(*core_, {kName, keys.fields_, {}, internal::kEraseChange});
}

absl::Status AnyHashMap::CollectiveAccumulate(const AnyList& keys, const AnyList& values, Op op) {
  return AccumulateCollectively(*core_, keys.fields_, values.fields_, op,
                                CheckLists(*core_, keys, &values));
}

absl::Status AnyHashMap::CollectiveAccumulate(const AnyList& keys, const AnyValue& value, Op op) {
  const absl::StatusOr<AnyValue> each = value.ConvertTo(value_type());
  absl::Status own = CheckLists(*core_, keys);
  own.Update(each.status());
  const auto values =
      internal::FieldList::Packed(each.ok() ? each->data() : nullptr, keys.size(), 0);
  return AccumulateCollectively(*core_, keys.fields_, values, op, own);
}

}  // namespace garray
