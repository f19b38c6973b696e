// The C API of hash maps: their creation, and the calls on one key.
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/element_type.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {
namespace {

Argument BytesArgument(const char* name, garray_bytes bytes) {
  return {name, bytes.data, bytes.size};
}

absl::StatusOr<AnyValue> FromBytes(const char* what, ElementType type, garray_bytes bytes) {
  if (type.is_string()) return std::string_view(static_cast<const char*>(bytes.data), bytes.size);
  if (bytes.size == type.size) return AnyValue(type, bytes.data);
  return absl::InvalidArgumentError(absl::StrCat("the ", what, " has ", bytes.size,
                                                 " bytes, but the map's ", type.ToString(), " ",
                                                 what, "s have ", type.size));
}

absl::StatusOr<AnyValue> ToKey(const garray_map* map, garray_bytes key) {
  return FromBytes("key", map->body.key_type(), key);
}

absl::StatusOr<AnyValue> ToMapValue(const garray_map* map, garray_bytes value) {
  return FromBytes("value", map->body.value_type(), value);
}

garray_bytes ToBytes(const AnyValue& value) { return {value.data(), std::ssize(value.bytes())}; }

absl::Status SetFound(const absl::StatusOr<std::optional<AnyValue>>& result, void* value,
                      int64_t capacity, int64_t* size) {
  if (!result.ok()) return result.status();
  const std::optional<AnyValue>& found = *result;
  *size = found ? std::ssize(found->bytes()) : -1;
  if (found) found->bytes().copy(static_cast<char*>(value), capacity);
  return absl::OkStatus();
}

absl::StatusOr<ElementType> ToMapType(garray_type type, int64_t bytes) {
  return ToType(type == 0 ? GARRAY_STRING : type, bytes);
}

}  // namespace

extern "C" {

garray_code garray_map_create(const garray_team* team, const garray_map_options* options,
                              garray_map** map) {
  const garray_map_options given = OrZeros(options);
  const absl::StatusOr<ElementType> key = ToMapType(given.key_type, given.key_bytes);
  const absl::StatusOr<ElementType> value = ToMapType(given.value_type, given.value_bytes);
  return Collective(
      __func__, "team", team, {{"map", map}},
      [&] {
        return SetHandle(AnyHashMap::Create(team->body, *key, *value, ToMapOptions(given)), map);
      },
      (key.ok() ? value : key).status());
}

garray_code garray_map_free(garray_map* map) {
  return Call(__func__, {{"map", map}}, [&] { return map->body.Free(); });
}

void garray_map_destroy(garray_map* map) { delete map; }

garray_type garray_map_key_type(const garray_map* map) {
  return map == nullptr ? 0 : FromType(map->body.key_type());
}

garray_type garray_map_value_type(const garray_map* map) {
  return map == nullptr ? 0 : FromType(map->body.value_type());
}

garray_code garray_map_find(const garray_map* map, garray_bytes key, void* value, int64_t capacity,
                            int64_t* size) {
  return Call(__func__,
              {{"map", map}, BytesArgument("key", key), {"value", value, capacity}, {"size", size}},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const AnyValue any_key, ToKey(map, key));
                return SetFound(map->body.Find(any_key), value, capacity, size);
              });
}

garray_code garray_map_insert(garray_map* map, garray_bytes key, garray_bytes value, bool* is_new) {
  return Call(__func__, {{"map", map}, BytesArgument("key", key), BytesArgument("value", value)},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const AnyValue any_key, ToKey(map, key));
                GARRAY_ASSIGN_OR_RETURN(const AnyValue any_value, ToMapValue(map, value));
                return SetResult(map->body.Insert(any_key, any_value), is_new);
              });
}

garray_code garray_map_insert_or_assign(garray_map* map, garray_bytes key, garray_bytes value,
                                        bool* is_new) {
  return Call(__func__, {{"map", map}, BytesArgument("key", key), BytesArgument("value", value)},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const AnyValue any_key, ToKey(map, key));
                GARRAY_ASSIGN_OR_RETURN(const AnyValue any_value, ToMapValue(map, value));
                return SetResult(map->body.InsertOrAssign(any_key, any_value), is_new);
              });
}

garray_code garray_map_erase(garray_map* map, garray_bytes key, bool* erased) {
  return Call(__func__, {{"map", map}, BytesArgument("key", key)}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const AnyValue any_key, ToKey(map, key));
    return SetResult(map->body.Erase(any_key), erased);
  });
}

garray_code garray_map_compare_exchange(garray_map* map, garray_bytes key, garray_bytes expected,
                                        garray_bytes desired, void* before, int64_t capacity,
                                        int64_t* size) {
  return Call(__func__,
              {{"map", map},
               BytesArgument("key", key),
               BytesArgument("expected", expected),
               BytesArgument("desired", desired),
               {"before", before, capacity},
               {"size", size}},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const AnyValue any_key, ToKey(map, key));
                GARRAY_ASSIGN_OR_RETURN(const AnyValue any_expected, ToMapValue(map, expected));
                GARRAY_ASSIGN_OR_RETURN(const AnyValue any_desired, ToMapValue(map, desired));
                return SetFound(map->body.CompareExchange(any_key, any_expected, any_desired),
                                before, capacity, size);
              });
}

garray_code garray_map_accumulate(garray_map* map, garray_bytes key, const void* value,
                                  garray_op op) {
  return Call(__func__, {{"map", map}, BytesArgument("key", key), {"value", value}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const AnyValue any_key, ToKey(map, key));
    GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
    return map->body.Accumulate(any_key, {map->body.value_type(), value}, how);
  });
}

garray_code garray_map_fetch_op(garray_map* map, garray_bytes key, const void* value, void* before,
                                bool* found, garray_op op) {
  return Call(__func__,
              {{"map", map}, BytesArgument("key", key), {"value", value}, {"before", before}}, [&] {
                GARRAY_ASSIGN_OR_RETURN(const AnyValue any_key, ToKey(map, key));
                GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
                const ElementType type = map->body.value_type();
                GARRAY_ASSIGN_OR_RETURN(const std::optional<AnyValue> held,
                                        map->body.FetchOp(any_key, {type, value}, how));
                if (found != nullptr) *found = held.has_value();
                return SetBytes(held.value_or(AnyValue(type, nullptr)), before);
              });
}

garray_code garray_map_for_each_local(const garray_map* map,
                                      void (*visit)(garray_bytes key, garray_bytes value,
                                                    void* context),
                                      void* context) {
  return Call(__func__, {{"map", map}, {"visit", reinterpret_cast<const void*>(visit)}}, [&] {
    return map->body.ForEachLocal([&](const AnyValue& key, const AnyValue& value) {
      visit(ToBytes(key), ToBytes(value), context);
    });
  });
}

garray_code garray_map_collective_size(const garray_map* map, int64_t* size) {
  return Collective(__func__, "map", map, {{"size", size}},
                    [&] { return SetResult(map->body.CollectiveSize(), size); });
}

garray_code garray_map_reserve(garray_map* map, int64_t capacity, int64_t string_bytes) {
  return Call(__func__, {{"map", map}}, [&] {
    return map->body.Reserve(capacity,
                             string_bytes == 0 ? std::nullopt : std::optional(string_bytes));
  });
}

garray_code garray_map_compact(garray_map* map) {
  return Call(__func__, {{"map", map}}, [&] { return map->body.Compact(); });
}

}  // extern "C"
}  // namespace garray::internal::c
