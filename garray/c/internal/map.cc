// The C API of the hash map.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/handles.h"
#include "garray/containers/hash_map.h"

namespace garray::internal::c {
namespace {

using Map = decltype(garray_map::map);
using Strings = std::vector<std::string_view>;

Argument BytesArgument(const char* name, garray_bytes bytes) {
  return {name, bytes.data, bytes.size};
}

std::string_view ToView(garray_bytes bytes) {
  return {bytes.size == 0 ? "" : static_cast<const char*>(bytes.data),
          static_cast<size_t>(bytes.size)};
}

absl::Status CheckOpen(const Map& map) {
  const MapCore& core = MapAccess::CoreOf(map);
  return core.label().Blame(core.window().CheckOpen());
}

absl::Status CopyValue(const std::optional<std::string>& found, void* value, int64_t capacity,
                       int64_t* size) {
  *size = found ? std::ssize(*found) : -1;
  if (found) std::copy_n(found->data(), std::min(*size, capacity), static_cast<char*>(value));
  return absl::OkStatus();
}

absl::Status SetFlag(const absl::StatusOr<bool>& result, bool* flag) {
  if (result.ok() && flag != nullptr) *flag = *result;
  return result.status();
}

absl::StatusOr<Strings> ToStrings(const char* function, const char* name, const garray_bytes* list,
                                  int64_t count) {
  GARRAY_RETURN_IF_ERROR(Check(function, {{name, list, count}}));
  Strings strings;
  for (int64_t i = 0; i < count; ++i) {
    GARRAY_RETURN_IF_ERROR(Check(function, {BytesArgument("a string in a list", list[i])}));
    strings.push_back(ToView(list[i]));
  }
  return strings;
}

garray_code WriteCollectively(
    const char* function, garray_map* map, const garray_bytes* keys, const garray_bytes* values,
    int64_t count, absl::FunctionRef<absl::Status(const Strings&, const Strings&)> write) {
  return Call(function, {{"map", map}}, [&] {
    const absl::StatusOr<Strings> key_list = ToStrings(function, "keys", keys, count);
    const absl::StatusOr<Strings> value_list = ToStrings(function, "values", values, count);
    GARRAY_RETURN_IF_ERROR(
        map->map.team().Agree(function, "", (key_list.ok() ? value_list : key_list).status()));
    return write(*key_list, *value_list);
  });
}

}  // namespace

extern "C" {

garray_code garray_map_create(const garray_team* team, const garray_map_options* options,
                              garray_map** map) {
  const char* const name = __func__;
  return Call(name, {{"team", team}}, [&] {
    GARRAY_RETURN_IF_ERROR(team->team.Agree(name, "", Check(name, {{"map", map}})));
    const garray_map_options given = options != nullptr ? *options : garray_map_options{};
    HashMapOptions chosen = {.name = NameOrNone(given.name)};
    if (given.capacity != 0) chosen.capacity = given.capacity;
    if (given.string_bytes != 0) chosen.string_bytes = given.string_bytes;
    GARRAY_ASSIGN_OR_RETURN(Map made, Map::Create(team->team, chosen));
    *map = new garray_map{std::move(made)};
    return absl::OkStatus();
  });
}

garray_code garray_map_free(garray_map* map) {
  return Call(__func__, {{"map", map}}, [&] { return map->map.Free(); });
}

void garray_map_destroy(garray_map* map) { delete map; }

garray_code garray_map_find(const garray_map* map, garray_bytes key, void* value, int64_t capacity,
                            int64_t* size) {
  return Call(__func__,
              {{"map", map}, BytesArgument("key", key), {"value", value, capacity}, {"size", size}},
              [&] {
                GARRAY_RETURN_IF_ERROR(CheckOpen(map->map));
                return CopyValue(map->map.Find(ToView(key)), value, capacity, size);
              });
}

garray_code garray_map_insert(garray_map* map, garray_bytes key, garray_bytes value, bool* is_new) {
  return Call(__func__, {{"map", map}, BytesArgument("key", key), BytesArgument("value", value)},
              [&] { return SetFlag(map->map.Insert(ToView(key), ToView(value)), is_new); });
}

garray_code garray_map_insert_or_assign(garray_map* map, garray_bytes key, garray_bytes value,
                                        bool* is_new) {
  return Call(__func__, {{"map", map}, BytesArgument("key", key), BytesArgument("value", value)},
              [&] { return SetFlag(map->map.InsertOrAssign(ToView(key), ToView(value)), is_new); });
}

garray_code garray_map_erase(garray_map* map, garray_bytes key, bool* erased) {
  return Call(__func__, {{"map", map}, BytesArgument("key", key)},
              [&] { return SetFlag(map->map.Erase(ToView(key)), erased); });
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
                GARRAY_ASSIGN_OR_RETURN(
                    const std::optional<std::string> found,
                    map->map.CompareExchange(ToView(key), ToView(expected), ToView(desired)));
                return CopyValue(found, before, capacity, size);
              });
}

garray_code garray_map_for_each_local(const garray_map* map,
                                      void (*visit)(garray_bytes, garray_bytes, void*),
                                      void* context) {
  return Call(__func__, {{"map", map}, {"visit", reinterpret_cast<const void*>(visit)}}, [&] {
    GARRAY_RETURN_IF_ERROR(CheckOpen(map->map));
    for (const auto& [key, value] : map->map.Local()) {
      visit({key.data(), std::ssize(key)}, {value.data(), std::ssize(value)}, context);
      GARRAY_RETURN_IF_ERROR(CheckOpen(map->map));
    }
    return absl::OkStatus();
  });
}

garray_code garray_map_collective_insert(garray_map* map, const garray_bytes* keys,
                                         const garray_bytes* values, int64_t count) {
  return WriteCollectively(
      __func__, map, keys, values, count,
      [&](const Strings& k, const Strings& v) { return map->map.CollectiveInsert(k, v); });
}

garray_code garray_map_collective_insert_or_assign(garray_map* map, const garray_bytes* keys,
                                                   const garray_bytes* values, int64_t count) {
  return WriteCollectively(
      __func__, map, keys, values, count,
      [&](const Strings& k, const Strings& v) { return map->map.CollectiveInsertOrAssign(k, v); });
}

garray_code garray_map_collective_erase(garray_map* map, const garray_bytes* keys, int64_t count) {
  return WriteCollectively(
      __func__, map, keys, keys, count,
      [&](const Strings& k, const Strings& /*same*/) { return map->map.CollectiveErase(k); });
}

garray_code garray_map_collective_size(const garray_map* map, int64_t* size) {
  const char* const name = __func__;
  return Call(name, {{"map", map}}, [&] {
    GARRAY_RETURN_IF_ERROR(map->map.team().Agree(name, "", Check(name, {{"size", size}})));
    GARRAY_ASSIGN_OR_RETURN(*size, map->map.CollectiveSize());
    return absl::OkStatus();
  });
}

garray_code garray_map_reserve(garray_map* map, int64_t capacity, int64_t string_bytes) {
  return Call(__func__, {{"map", map}}, [&] {
    return map->map.Reserve(capacity,
                            string_bytes == 0 ? std::nullopt : std::optional(string_bytes));
  });
}

garray_code garray_map_compact(garray_map* map) {
  return Call(__func__, {{"map", map}}, [&] { return map->map.Compact(); });
}

}  // extern "C"
}  // namespace garray::internal::c
