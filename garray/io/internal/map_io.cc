#include "garray/io/internal/map_io.h"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/hash.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_update.h"
#include "garray/containers/internal/multi_map_values.h"
#include "garray/io/internal/column.h"
#include "garray/io/internal/format.h"
#include "garray/io/internal/hdf5.h"
#include "garray/io/internal/process_limits.h"
#include "garray/io/internal/share.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

// A MultiMap has an entry in the file for each value.
ElementType StoredValueType(const MapCore& map) {
  return map.format().listed.value_or(map.format().value);
}

template <class Visit>
void ForEachOwnEntry(const MapCore& map, Visit visit) {
  for (int64_t slot = map.NextOwn(0); slot < map.geometry().slot_count();
       slot = map.NextOwn(slot + 1)) {
    const auto [key, value] = map.OwnEntry(slot);
    if (map.format().listed) {
      ForEachPackedValue(value, StoredValueType(map),
                         [&, key = key](Field one) { visit(key, one); });
    } else {
      visit(key, value);
    }
  }
}

uint64_t EntryChecksum(Field key, Field value) {
  return StableHash(value.data(), value.size(), StableHash(key.data(), key.size()));
}

struct StoredMap {
  Hdf5Id handle;
  ColumnReader keys;
  ColumnReader values;
};

absl::StatusOr<Hdf5Id> OpenGroup(hid_t file, const std::string& name) {
  const Hdf5Scope scope;
  Hdf5Id group(H5Oopen(file, name.c_str(), H5P_DEFAULT));
  if (!group.valid()) return Hdf5Error(absl::StatusCode::kDataLoss, "cannot open it");
  if (H5Iget_type(*group) == H5I_GROUP) return group;
  return absl::InvalidArgumentError("it is an array, not a map");
}

absl::StatusOr<StoredMap> OpenMap(hid_t file, const std::string& name, ElementType key,
                                  ElementType value) {
  GARRAY_ASSIGN_OR_RETURN(Hdf5Id group, OpenGroup(file, name));
  GARRAY_ASSIGN_OR_RETURN(ColumnReader keys, ColumnReader::Open(*group, kKeyNames, key));
  GARRAY_ASSIGN_OR_RETURN(ColumnReader values, ColumnReader::Open(*group, kValueNames, value));
  if (keys.size() != values.size()) {
    return absl::DataLossError(
        absl::StrCat("it has ", keys.size(), " keys but ", values.size(), " values"));
  }
  return StoredMap{std::move(group), std::move(keys), std::move(values)};
}

absl::Status ReserveFor(const StoredMap& group, MapCore& map) {
  const int64_t asked = map.string_bytes();  // By the options, for later calls of Reserve.
  const int64_t divisor = std::max<int64_t>(group.keys.size(), 1);
  GARRAY_RETURN_IF_ERROR(
      map.Reserve(group.keys.size(), DivideUp(group.keys.string_bytes(), divisor) +
                                         DivideUp(group.values.string_bytes(), divisor)));
  return map.Reserve(0, std::max(asked, map.string_bytes()));
}

// Reads about a portion of the entries from `first` up to `end`, and returns how many.
absl::StatusOr<int64_t> ReadSome(StoredMap& group, int64_t first, int64_t end, int64_t longest) {
  GARRAY_ASSIGN_OR_RETURN(int64_t count, group.keys.Measure(first, end - first, longest));
  GARRAY_ASSIGN_OR_RETURN(count, group.values.Measure(first, count, longest));
  GARRAY_RETURN_IF_ERROR(Catch([&] { return group.keys.Read(first, count); }));
  GARRAY_RETURN_IF_ERROR(Catch([&] { return group.values.Read(first, count); }));
  return count;
}

// The first entry from `at` on whose key differs from the one before, or the end. If shares start
// there, one rank loads all the values of a key, and so they keep their order.
absl::StatusOr<int64_t> SkipToNewKey(StoredMap& group, int64_t at, const MapCore& map) {
  for (int64_t step = 16; at > 0 && at < group.keys.size();
       step = std::min(2 * step, group.keys.size())) {
    std::string before;
    for (const int64_t first : {at - 1, at}) {
      const int64_t most = first < at ? 1 : std::min(step, group.keys.size() - at);
      GARRAY_ASSIGN_OR_RETURN(const int64_t count,
                              group.keys.Measure(first, most, map.format().max_entry_bytes));
      GARRAY_RETURN_IF_ERROR(Catch([&] { return group.keys.Read(first, count); }));
      const FieldList keys = group.keys.fields();
      if (first < at) before = keys.Get(0, map.format().key);
      for (; at < first + count; ++at) {
        if (keys.Get(at - first, map.format().key) != before) return at;
      }
    }
  }
  return at;
}

}  // namespace

absl::StatusOr<MapPlan> MapPlan::Make(const MapCore& map) {
  std::array<int64_t, kCounts> own = {};
  ForEachOwnEntry(map, [&](Field key, Field value) {
    ++own[kEntries];
    own[kKeyBytes] += std::ssize(key);
    own[kValueBytes] += std::ssize(value);
  });
  MapPlan plan = {};
  GARRAY_RETURN_IF_ERROR(map.team().ExclusiveScan(own, plan.before, Op::kSum));
  GARRAY_RETURN_IF_ERROR(map.team().AllReduce(own, plan.all, Op::kSum));
  return plan;
}

int64_t MapPlan::DataBytes(const MapCore& map) const {
  const int64_t lists_of_ends =
      (map.format().key.is_string() ? 1 : 0) + (StoredValueType(map).is_string() ? 1 : 0);
  return all[kKeyBytes] + all[kValueBytes] + (lists_of_ends * 8 * all[kEntries]);
}

absl::Status WriteMap(const MapCore& map, const std::string& name, const MapPlan& plan,
                      hid_t file) {
  const Team& team = map.team();
  const Hdf5Scope scope;
  absl::StatusOr<Hdf5Id> created = CreateGroup(file, name);
  GARRAY_RETURN_IF_ERROR(team.Agree(created.status()));
  const Hdf5Id group = *std::move(created);
  const auto create = [&](ColumnNames names, ElementType type, MapPlan::Count bytes) {
    return ColumnWriter::Create(*group, names, type,
                                {plan.before[MapPlan::kEntries], plan.before[bytes]},
                                {plan.all[MapPlan::kEntries], plan.all[bytes]});
  };
  absl::StatusOr<ColumnWriter> keys = create(kKeyNames, map.format().key, MapPlan::kKeyBytes);
  GARRAY_RETURN_IF_ERROR(team.Agree(keys.status()));
  absl::StatusOr<ColumnWriter> values =
      create(kValueNames, StoredValueType(map), MapPlan::kValueBytes);
  GARRAY_RETURN_IF_ERROR(team.Agree(values.status()));

  uint64_t checksum = 0;
  const absl::Status own = Catch([&] {
    ForEachOwnEntry(map, [&](Field key, Field value) {
      keys->Append(key);
      values->Append(value);
      checksum += EntryChecksum(key, value);
    });
    GARRAY_RETURN_IF_ERROR(keys->Flush());
    return values->Flush();
  });
  GARRAY_RETURN_IF_ERROR(team.Agree(own));
  GARRAY_ASSIGN_OR_RETURN(checksum, team.AllReduce(checksum, Op::kSum));
  return team.Agree(WriteAttribute(*group, kChecksumAttribute, checksum));
}

absl::StatusOr<CheckpointEntry> DescribeMap(hid_t file, const std::string& name) {
  GARRAY_ASSIGN_OR_RETURN(const Hdf5Id group, OpenGroup(file, name));
  GARRAY_ASSIGN_OR_RETURN(const ElementType key, ColumnReader::TypeOf(*group, kKeyNames));
  GARRAY_ASSIGN_OR_RETURN(const ElementType value, ColumnReader::TypeOf(*group, kValueNames));
  GARRAY_ASSIGN_OR_RETURN(const StoredMap stored, OpenMap(file, name, key, value));
  return CheckpointEntry{.kind = CheckpointEntry::Kind::kMap,
                         .name = name,
                         .type = value,
                         .key_type = key,
                         .shape = stored.keys.size()};
}

absl::Status ReadMap(hid_t file, const std::string& name, MapCore& map) {
  const Team& team = map.team();
  absl::StatusOr<StoredMap> group = OpenMap(file, name, map.format().key, StoredValueType(map));
  GARRAY_RETURN_IF_ERROR(team.Agree(group.status()));
  const int64_t entries = group->keys.size();
  GARRAY_ASSIGN_OR_RETURN(const int64_t held, map.Size());
  if (held > 0) return absl::FailedPreconditionError("the map to load it into is not empty");
  if (!map.format().listed) GARRAY_RETURN_IF_ERROR(ReserveFor(*group, map));
  GARRAY_RETURN_IF_ERROR(team.Agree(CheckSpareMemory(team)));
  auto [next, end] = ShareOf(team, entries);
  uint64_t checksum = 0;
  if (map.format().listed) {
    const absl::StatusOr<int64_t> first = SkipToNewKey(*group, next, map);
    const absl::StatusOr<int64_t> last = SkipToNewKey(*group, end, map);
    GARRAY_RETURN_IF_ERROR(team.Agree(first.ok() ? last.status() : first.status()));
    next = *first;
    end = *last;
  }
  for (bool more = true; more;) {
    constexpr const char* kName = "CheckpointReader::LoadMap";
    const absl::StatusOr<int64_t> count = ReadSome(*group, next, end, map.format().max_entry_bytes);
    GARRAY_RETURN_IF_ERROR(team.Agree(count.status()));
    const FieldList keys = group->keys.fields();
    const FieldList values = group->values.fields();
    for (int64_t i = 0; i < *count; ++i) {
      checksum += EntryChecksum(keys.Get(i, map.format().key), values.Get(i, StoredValueType(map)));
    }
    GARRAY_RETURN_IF_ERROR(map.format().listed
                               ? AppendCollectively(map, kName, keys, values)
                               : UpdateCollectively(map, {kName, keys, values, kInsertChange}));
    next += *count;
    GARRAY_ASSIGN_OR_RETURN(more, team.AllReduce(next < end, Op::kOr));
  }
  GARRAY_ASSIGN_OR_RETURN(checksum, team.AllReduce(checksum, Op::kSum));
  GARRAY_RETURN_IF_ERROR(team.Agree(CheckChecksum(*group->handle, checksum)));
  GARRAY_ASSIGN_OR_RETURN(const int64_t size, map.Size());
  if (size == entries || map.format().listed) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(entries - size, " of its keys repeat others: load it as a MultiMap"));
}

}  // namespace garray::internal
