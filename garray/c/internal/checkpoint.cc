// The C API of checkpoints.
#include "garray/c/internal/handles.h"  // First, so that it keeps the macros of the C headers out.
//
#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <iterator>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/element_type.h"
#include "garray/base/status_macros.h"
#include "garray/c/checkpoint.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/io/checkpoint.h"

struct garray_checkpoint {  // NOLINT(readability-identifier-naming)
  garray::CheckpointReader body;
  // The list, once it has been asked for, and the strings that it points to.
  std::vector<garray_checkpoint_entry> listed = {};
  std::vector<garray::CheckpointEntry> entries = {};
  std::deque<std::string> errors = {};
};

namespace garray::internal::c {
namespace {

absl::StatusOr<std::vector<CheckpointItem>> ToItems(const char* function,
                                                    const garray_checkpoint_item* items,
                                                    int64_t count) {
  GARRAY_RETURN_IF_ERROR(Check(function, {{"items", items, count}}));
  std::vector<CheckpointItem> converted;
  for (const garray_checkpoint_item& item : std::span(items, count)) {
    GARRAY_RETURN_IF_ERROR(Check(function, {{"the name of an item", item.name}}));
    if (std::ranges::count(std::array<const void*, 3>{item.array, item.map, item.value}, nullptr) !=
        2) {
      return absl::InvalidArgumentError(
          absl::StrCat("item \"", item.name, "\" needs exactly one of array, map and value"));
    }
    if (item.array != nullptr) {
      converted.emplace_back(item.name, item.array->body);
    } else if (item.map != nullptr) {
      converted.emplace_back(item.name, item.map->body);
    } else {
      GARRAY_ASSIGN_OR_RETURN(const ElementType type, ToType(item.type));
      converted.emplace_back(item.name, type.is_string()
                                            ? AnyValue(static_cast<const char*>(item.value))
                                            : AnyValue(type, item.value));
    }
  }
  return converted;
}

// `error` is the entry's message, as a C string that lasts.
garray_checkpoint_entry FromEntry(const CheckpointEntry& entry, const char* error) {
  static_assert(GARRAY_ENTRY_ATTRIBUTE == static_cast<int>(CheckpointEntry::Kind::kAttribute));
  garray_checkpoint_entry converted = {.kind = static_cast<int>(entry.kind),
                                       .name = entry.name.c_str()};
  if (!entry.status.ok()) {
    converted.error = error;
    return converted;
  }
  converted.type = FromType(entry.type);
  converted.type_bytes = entry.type.size;
  if (entry.kind == CheckpointEntry::Kind::kMap) {
    converted.key_type = FromType(entry.key_type);
    converted.key_type_bytes = entry.key_type.size;
  }
  converted.dims = static_cast<int>(entry.shape.size());
  std::ranges::copy(entry.shape, converted.shape);
  return converted;
}

}  // namespace

extern "C" {

garray_code garray_save_checkpoint(const garray_team* team, const char* path,
                                   const garray_checkpoint_item* items, int64_t count) {
  const char* const function = __func__;
  return Call(function, {{"team", team}}, [&] {
    const absl::StatusOr<std::vector<CheckpointItem>> list = ToItems(function, items, count);
    GARRAY_RETURN_IF_ERROR(team->body.Agree(
        function, "", list.ok() ? Check(function, {{"path", path}}) : list.status()));
    return SaveCheckpoint(team->body, path, *list);
  });
}

garray_code garray_checkpoint_open(const garray_team* team, const char* path,
                                   garray_checkpoint** checkpoint) {
  return Collective(__func__, "team", team, {{"path", path}, {"checkpoint", checkpoint}}, [&] {
    return SetHandle(CheckpointReader::Open(team->body, path), checkpoint);
  });
}

void garray_checkpoint_destroy(garray_checkpoint* checkpoint) { delete checkpoint; }

garray_code garray_checkpoint_list(garray_checkpoint* checkpoint,
                                   const garray_checkpoint_entry** entries, int64_t* count) {
  return Call(__func__, {{"checkpoint", checkpoint}, {"entries", entries}, {"count", count}}, [&] {
    if (checkpoint->listed.empty()) {
      GARRAY_ASSIGN_OR_RETURN(checkpoint->entries, checkpoint->body.List());
      std::vector<garray_checkpoint_entry> listed;
      listed.reserve(checkpoint->entries.size());
      for (const CheckpointEntry& entry : checkpoint->entries) {
        listed.push_back(
            FromEntry(entry, checkpoint->errors.emplace_back(entry.status.message()).c_str()));
      }
      checkpoint->listed = std::move(listed);
    }
    *entries = checkpoint->listed.data();
    *count = std::ssize(checkpoint->listed);
    return absl::OkStatus();
  });
}

garray_code garray_checkpoint_load_array(const garray_checkpoint* checkpoint, const char* name,
                                         const garray_array_options* options,
                                         garray_array** array) {
  return Collective(__func__, "checkpoint", checkpoint, {{"name", name}, {"array", array}}, [&] {
    const CheckpointReader& reader = checkpoint->body;
    const garray_array_options given = OrZeros(options);
    const absl::StatusOr<CheckpointEntry> entry = reader.DescribeArray(name);
    const absl::StatusOr<AnyDistribution> distribution =
        entry.ok() ? ToDistribution(given, entry->shape, reader.team().size()) : entry.status();
    GARRAY_RETURN_IF_ERROR(reader.team().Agree(distribution.status()));
    return SetHandle(reader.LoadAnyArray(name, *distribution,
                                         ToArrayOptions(given, entry->type, distribution->dims())),
                     array);
  });
}

garray_code garray_checkpoint_load_map(const garray_checkpoint* checkpoint, const char* name,
                                       const garray_map_options* options, garray_map** map) {
  return Collective(__func__, "checkpoint", checkpoint, {{"name", name}, {"map", map}}, [&] {
    return SetHandle(checkpoint->body.LoadAnyMap(name, ToMapOptions(OrZeros(options))), map);
  });
}

garray_code garray_checkpoint_attribute(const garray_checkpoint* checkpoint, const char* name,
                                        garray_type type, void* value) {
  return Call(__func__, {{"checkpoint", checkpoint}, {"name", name}, {"value", value}}, [&] {
    if (type == GARRAY_STRING)
      return absl::InvalidArgumentError("for text, call garray_checkpoint_text_attribute");
    GARRAY_ASSIGN_OR_RETURN(const ElementType wanted, ToType(type));
    return SetBytes(checkpoint->body.AnyAttribute(name, wanted), value);
  });
}

garray_code garray_checkpoint_text_attribute(const garray_checkpoint* checkpoint, const char* name,
                                             char* text, int64_t capacity, int64_t* length) {
  return Call(
      __func__,
      {{"checkpoint", checkpoint}, {"name", name}, {"text", text, capacity}, {"length", length}},
      [&] {
        GARRAY_ASSIGN_OR_RETURN(const std::string held,
                                checkpoint->body.Attribute<std::string>(name));
        *length = std::ssize(held);
        if (capacity > 0) text[held.copy(text, capacity - 1)] = '\0';
        return absl::OkStatus();
      });
}

}  // extern "C"
}  // namespace garray::internal::c
