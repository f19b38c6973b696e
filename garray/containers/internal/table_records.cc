#include "garray/containers/internal/table_records.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/node_tables.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_ref.h"
#include "garray/containers/internal/table_writer.h"

namespace garray::internal {
namespace {

struct ListedKey {
  uint64_t hash;
  uint32_t offset;  // Of its record.
  uint32_t index;
};

// The keys of some records, by stripe.
struct SortedKeys {
  template <class Format>
  SortedKeys(const Format& format, const Geometry geometry, const RecordWrites& writes) {
    const RecordShape shape(writes.change);
    const std::byte* const first = writes.records.data();
    const std::byte* const end = first + writes.records.size();
    if (format.key.is_string() || format.value.is_string()) {
      for (const std::byte* at = first; at < end; ++count) shape.Read(format, at);
    } else {
      count = static_cast<uint32_t>((end - first) / shape.Bytes(format, {}));
    }
    keys = std::make_unique_for_overwrite<ListedKey[]>(size_t{2} * count);
    ListedKey* const listed = &keys[count];
    std::array<uint32_t, Geometry::kStripes> starts = {};
    const std::byte* at = first;
    for (uint32_t i = 0; at < end; ++i) {
      const auto offset = static_cast<uint32_t>(at - first);
      const uint64_t hash = Probe::Of(format, shape.Read(format, at).key).hash;
      listed[i] = {hash, offset, i};
      ++starts[geometry.StripeOf(geometry.Home(hash))];
    }
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint32_t{0});
    for (const ListedKey& key : std::span(listed, count)) {
      keys[starts[geometry.StripeOf(geometry.Home(key.hash))]++] = key;
    }
  }

  uint32_t count = 0;
  std::unique_ptr<ListedKey[]> keys;
};

template <class Format>
Applied ApplySorted(const Format& format, NodeTables& tables, int owner, const RecordWrites& writes,
                    Persist persist, RecordReport report) {
  const RecordShape shape(writes.change);
  const SortedKeys sorted(format, tables.Of(owner)->geometry, writes);
  const std::span<const ListedKey> keys(sorted.keys.get(), sorted.count);
  const std::byte* const records = writes.records.data();

  std::string before;
  const Search* current = nullptr;
  const auto merge = [&](Field held, Field value) -> std::optional<Field> {
    if (writes.detail == Detail::kValues) before = held;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    if (!shape.has_expected) return (*writes.change.merge)(held, value);
    const std::byte* at = records + keys[current->number].offset;
    return held == shape.Read(format, at).expected ? std::optional(value) : std::nullopt;
  };
  Change change = writes.change;
  if (writes.detail == Detail::kValues || shape.has_expected) change.merge.emplace(merge);

  TableWriter writer(tables, owner, persist, (std::ssize(keys) / Geometry::kStripes) + 1);
  const TableRef* table = tables.Of(owner);  // Only to prefetch from.
  int64_t taken = 0;
  int64_t done = 0;
  RunPipeline(
      format, change.if_absent == Change::IfAbsent::kInsert,
      [&](Search& search) {
        if (taken == std::ssize(keys)) return false;
        const std::byte* at = records + keys[taken].offset;
        search.probe = {UnpackField(at, format.key), keys[taken].hash};
        if (shape.has_value) search.value = UnpackField(at, format.value);
        search.number = taken++;
        search.table = table;
        return true;
      },
      [&, lease = writes.lease,
       reports_all = writes.detail != Detail::kFailures](const Search& search) {
        current = &search;
        bool go_on = true;
        const auto note = [&](const Outcome& outcome) __attribute__((always_inline)) {
          ++done;
          if (!reports_all && outcome.shortage == Outcome::Shortage::kNone) return;
          go_on = report(keys[search.number].index, Outcome(outcome), before);
        };
        if (!writer.Apply(format, search.probe, search.value, change, lease, note)) return false;
        if (!NodeTables::IsCurrent(*table)) [[unlikely]]
          table = tables.Of(owner);
        return go_on;
      });
  std::vector<uint32_t> left;
  for (const ListedKey& key : keys.subspan(done)) left.push_back(key.index);
  std::ranges::sort(left);
  return {done, std::move(left)};
}

}  // namespace

Applied ApplyToTable(NodeTables& tables, int owner, const RecordWrites& writes, Persist persist,
                     RecordReport report) {
  return WithFormat(tables.format(), [&](const auto& format) {
    return ApplySorted(format, tables, owner, writes, persist, report);
  });
}

}  // namespace garray::internal
