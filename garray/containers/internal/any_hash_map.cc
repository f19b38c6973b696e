// AnyHashMap's creation, and its calls on one key.
#include "garray/containers/any_hash_map.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/hash.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/any_field.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_ops.h"

namespace garray {
namespace internal {
namespace {

// The bytes that stand for a floating-point key and for all that equal it.
template <class T>
auto CanonicalBytes(Field key) {
  const auto canonical = [](auto part) {
    return std::isnan(part) ? std::numeric_limits<decltype(part)>::quiet_NaN()
                            : part + 0;  // -0 + 0 is 0.
  };
  T number = LoadBytes<T>(key.data());
  if constexpr (Complex<T>) {
    number = {canonical(number.real()), canonical(number.imag())};
  } else {
    number = canonical(number);
  }
  return LoadBytes<std::array<char, sizeof(T)>>(&number);
}

MapFormat FormatOfAny(ElementType key, ElementType value) {
  MapFormat format = {key, value};
  WithNumberType(key.kind, [&]<class T>(T /*zero*/) {
    if constexpr (!Integer<T>) {
      if (key != kElementType<T>) return;
      format.hash = [](Field one) { return StableHash(CanonicalBytes<T>(one).data(), sizeof(T)); };
      format.equal = [](Field a, Field b) { return CanonicalBytes<T>(a) == CanonicalBytes<T>(b); };
    }
  });
  return format;
}

// Returns the bytes of `value` in `type`: its own, or those of a conversion that `copy` then holds.
// Returns FailedPrecondition if the map is freed.
absl::StatusOr<Field> BytesAs(const MapCore& map, const AnyValue& value, ElementType type,
                              AnyValue& copy) {
  if (!map.window().open()) return map.label().Blame(map.window().CheckOpen());
  if (value.type() == type) return value.bytes();
  absl::StatusOr<AnyValue> converted = value.ConvertTo(type);
  if (!converted.ok()) return map.label().Blame(converted.status());
  copy = *std::move(converted);
  return copy.bytes();
}

// Returns whether the map had the key.
absl::StatusOr<bool> WriteAny(const MapCore& map, const AnyValue& key, const AnyValue& value,
                              const Change& change) {
  std::array<AnyValue, 2> copies;
  GARRAY_ASSIGN_OR_RETURN(const Field key_bytes, BytesAs(map, key, map.format().key, copies[0]));
  GARRAY_ASSIGN_OR_RETURN(const Field value_bytes,
                          BytesAs(map, value, map.format().value, copies[1]));
  return WriteEntry(map, key_bytes, value_bytes, change);
}

}  // namespace
}  // namespace internal

using internal::BytesAs;
using internal::Change;
using internal::Field;

absl::StatusOr<AnyHashMap> AnyHashMap::Create(const Team& team, ElementType key_type,
                                              ElementType value_type, const Options& options) {
  GARRAY_ASSIGN_OR_RETURN(
      auto core,
      internal::MapCore::Create(team, internal::FormatOfAny(key_type, value_type), options));
  return AnyHashMap(std::move(core));
}

absl::Status AnyHashMap::CheckIs(ElementType key, ElementType value, bool has_hash) const {
  if (has_hash && core_->format().hash == nullptr) {
    return core_->label().Blame(absl::InvalidArgumentError(
        "it was made without a Hash, and goes by its keys' bytes: create or load it with one"));
  }
  if (key == key_type() && value == value_type()) return absl::OkStatus();
  return core_->label().Blame(absl::InvalidArgumentError(
      absl::StrCat("it maps ", key_type().ToString(), " to ", value_type().ToString(), ", not ",
                   key.ToString(), " to ", value.ToString())));
}

absl::StatusOr<int> AnyHashMap::Owner(const AnyValue& key) const {
  AnyValue copy;
  GARRAY_ASSIGN_OR_RETURN(const Field bytes, BytesAs(*core_, key, key_type(), copy));
  return OwnerOfKey(*core_, bytes);
}

absl::Status AnyHashMap::ForEachLocal(
    absl::FunctionRef<void(const AnyValue&, const AnyValue&)> visit) const {
  // `visit` may free the map.
  for (int64_t slot = 0; core_->window().open(); ++slot) {
    slot = core_->NextOwn(slot);
    if (slot >= core_->geometry().slot_count()) return absl::OkStatus();
    const auto [key, value] = core_->OwnEntry(slot);
    visit(internal::ToAnyValue(key_type(), key), internal::ToAnyValue(value_type(), value));
  }
  return core_->label().Blame(core_->window().CheckOpen());
}

absl::StatusOr<std::optional<AnyValue>> AnyHashMap::Find(const AnyValue& key) const {
  AnyValue copy;
  GARRAY_ASSIGN_OR_RETURN(const Field bytes, BytesAs(*core_, key, key_type(), copy));
  if (value_type().is_string()) {
    std::string text;
    return ReadEntry(*core_, bytes, &text) ? std::optional<AnyValue>(text) : std::nullopt;
  }
  std::optional<AnyValue> value(std::in_place, value_type(), nullptr);
  if (!ReadEntry(*core_, bytes, value->data())) value.reset();
  return value;
}

absl::StatusOr<bool> AnyHashMap::Contains(const AnyValue& key) const {
  AnyValue copy;
  GARRAY_ASSIGN_OR_RETURN(const Field bytes, BytesAs(*core_, key, key_type(), copy));
  return ReadEntry(*core_, bytes, nullptr);
}

absl::StatusOr<bool> AnyHashMap::Insert(const AnyValue& key, const AnyValue& value) {
  GARRAY_ASSIGN_OR_RETURN(const bool found,
                          internal::WriteAny(*core_, key, value, internal::kInsertChange));
  return !found;
}

absl::StatusOr<bool> AnyHashMap::InsertOrAssign(const AnyValue& key, const AnyValue& value) {
  GARRAY_ASSIGN_OR_RETURN(const bool found,
                          internal::WriteAny(*core_, key, value, internal::kAssignChange));
  return !found;
}

absl::StatusOr<bool> AnyHashMap::Erase(const AnyValue& key) {
  AnyValue copy;
  GARRAY_ASSIGN_OR_RETURN(const Field bytes, BytesAs(*core_, key, key_type(), copy));
  return WriteEntry(*core_, bytes, {}, internal::kEraseChange);
}

absl::StatusOr<std::optional<AnyValue>> AnyHashMap::CompareExchange(const AnyValue& key,
                                                                    const AnyValue& expected,
                                                                    const AnyValue& desired) {
  AnyValue copy;
  GARRAY_ASSIGN_OR_RETURN(const Field wanted, BytesAs(*core_, expected, value_type(), copy));
  std::optional<AnyValue> before;
  const auto swap = [&](Field held, Field value) {
    before = internal::ToAnyValue(value_type(), held);
    return held == wanted ? std::optional(value) : std::nullopt;
  };
  const Change change = {Change::IfAbsent::kSkip, Change::IfPresent::kMerge, Change::Merge(swap)};
  GARRAY_RETURN_IF_ERROR(
      internal::WriteAny(*core_, key, desired, change.IfExpected(wanted)).status());
  return before;
}

absl::Status AnyHashMap::Accumulate(const AnyValue& key, const AnyValue& value, Op op) {
  return FetchOp(key, value, op).status();
}

absl::StatusOr<std::optional<AnyValue>> AnyHashMap::FetchOp(const AnyValue& key,
                                                            const AnyValue& value, Op op) {
  std::array<AnyValue, 2> copies;
  GARRAY_ASSIGN_OR_RETURN(const Field key_bytes, BytesAs(*core_, key, key_type(), copies[0]));
  GARRAY_ASSIGN_OR_RETURN(const Field value_bytes, BytesAs(*core_, value, value_type(), copies[1]));
  std::optional<AnyValue> before(std::in_place, value_type(), nullptr);
  GARRAY_ASSIGN_OR_RETURN(const bool found,
                          FetchOpEntry(*core_, key_bytes, value_bytes, op, before->data()));
  if (!found) before.reset();
  return before;
}

absl::StatusOr<AnyValue> AnyHashMap::FetchAdd(const AnyValue& key, const AnyValue& value) {
  GARRAY_ASSIGN_OR_RETURN(const std::optional<AnyValue> before, FetchOp(key, value, Op::kSum));
  return before.value_or(AnyValue(value_type(), nullptr));
}

}  // namespace garray
