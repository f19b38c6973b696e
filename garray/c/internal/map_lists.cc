// The C API of hash maps: the calls on a list of keys.
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/catch.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {
namespace {

// A packed list as C++ takes it. For strings, `views` holds what the list borrows.
absl::StatusOr<AnyList> ToList(const char* function, Argument list, ElementType type,
                               std::vector<std::string_view>& views) {
  GARRAY_RETURN_IF_ERROR(Check(function, {list}));
  if (!type.is_string()) return AnyList(type, list.pointer, list.count);
  GARRAY_RETURN_IF_ERROR(CatchOutOfMemory([&] { views.reserve(list.count); }));
  for (const garray_bytes& item :
       std::span(static_cast<const garray_bytes*>(list.pointer), list.count)) {
    GARRAY_RETURN_IF_ERROR(Check(function, {{"a string in a list", item.data, item.size}}));
    views.emplace_back(item.size == 0 ? "" : static_cast<const char*>(item.data), item.size);
  }
  return AnyList(views);
}

struct Lists {
  const void* keys;
  std::optional<const void*> values;
  int64_t count;
  bool packed;  // If not, they are of garray_bytes whatever the map's types.
};

garray_code WriteLists(const char* function, garray_map* map, const Lists& lists,
                       absl::FunctionRef<absl::Status(const AnyList&, const AnyList&)> write,
                       absl::Status own = {}) {
  return Call(function, {{"map", map}}, [&] {
    const auto type = [&](ElementType held) {
      return lists.packed ? held : kElementType<std::string>;
    };
    std::array<std::vector<std::string_view>, 2> views;
    const auto keys =
        ToList(function, {"keys", lists.keys, lists.count}, type(map->body.key_type()), views[0]);
    const auto values = lists.values ? ToList(function, {"values", *lists.values, lists.count},
                                              type(map->body.value_type()), views[1])
                                     : keys;
    own.Update((keys.ok() ? values : keys).status());
    GARRAY_RETURN_IF_ERROR(map->body.team().Agree(function, "", own));
    return write(*keys, *values);
  });
}

garray_code FindPacked(const char* function, const garray_map* map, const void* keys, void* values,
                       bool* found, int64_t count, bool collective) {
  return Call(function, {{"map", map}}, [&] {
    std::vector<std::string_view> views;
    const auto list = ToList(function, {"keys", keys, count}, map->body.key_type(), views);
    absl::Status own = list.status();
    own.Update(Check(function, {{"values", values, count}, {"found", found, count}}));
    GARRAY_RETURN_IF_ERROR(collective ? map->body.team().Agree(function, "", own) : own);
    const AnyBuffer<void> results(map->body.value_type(), values, count);
    return collective ? map->body.CollectiveFind(*list, results, std::span(found, count))
                      : map->body.Find(*list, results, std::span(found, count));
  });
}

constexpr bool kPacked = true;
constexpr bool kStrings = false;

}  // namespace

extern "C" {

garray_code garray_map_find_packed(const garray_map* map, const void* keys, void* values,
                                   bool* found, int64_t count) {
  return FindPacked(__func__, map, keys, values, found, count, /*collective=*/false);
}

garray_code garray_map_collective_find_packed(const garray_map* map, const void* keys, void* values,
                                              bool* found, int64_t count) {
  return FindPacked(__func__, map, keys, values, found, count, /*collective=*/true);
}

garray_code garray_map_collective_insert(garray_map* map, const garray_bytes* keys,
                                         const garray_bytes* values, int64_t count) {
  return WriteLists(
      __func__, map, {keys, values, count, kStrings},
      [&](const AnyList& k, const AnyList& v) { return map->body.CollectiveInsert(k, v); });
}

garray_code garray_map_collective_insert_or_assign(garray_map* map, const garray_bytes* keys,
                                                   const garray_bytes* values, int64_t count) {
  return WriteLists(
      __func__, map, {keys, values, count, kStrings},
      [&](const AnyList& k, const AnyList& v) { return map->body.CollectiveInsertOrAssign(k, v); });
}

garray_code garray_map_collective_erase(garray_map* map, const garray_bytes* keys, int64_t count) {
  return WriteLists(
      __func__, map, {keys, std::nullopt, count, kStrings},
      [&](const AnyList& k, const AnyList& /*none*/) { return map->body.CollectiveErase(k); });
}

garray_code garray_map_collective_insert_packed(garray_map* map, const void* keys,
                                                const void* values, int64_t count) {
  return WriteLists(
      __func__, map, {keys, values, count, kPacked},
      [&](const AnyList& k, const AnyList& v) { return map->body.CollectiveInsert(k, v); });
}

garray_code garray_map_collective_insert_or_assign_packed(garray_map* map, const void* keys,
                                                          const void* values, int64_t count) {
  return WriteLists(
      __func__, map, {keys, values, count, kPacked},
      [&](const AnyList& k, const AnyList& v) { return map->body.CollectiveInsertOrAssign(k, v); });
}

garray_code garray_map_collective_erase_packed(garray_map* map, const void* keys, int64_t count) {
  return WriteLists(
      __func__, map, {keys, std::nullopt, count, kPacked},
      [&](const AnyList& k, const AnyList& /*none*/) { return map->body.CollectiveErase(k); });
}

garray_code garray_map_collective_accumulate_packed(garray_map* map, const void* keys,
                                                    const void* values, int64_t count,
                                                    garray_op op) {
  return WriteLists(
      __func__, map, {keys, values, count, kPacked},
      [&](const AnyList& k, const AnyList& v) {
        return map->body.CollectiveAccumulate(k, v, *ToOp(op));
      },
      ToOp(op).status());
}

}  // extern "C"
}  // namespace garray::internal::c
