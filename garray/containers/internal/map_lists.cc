#include "garray/containers/internal/map_lists.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/log.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/list_writer.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/op_change.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_records.h"
#include "garray/containers/internal/table_ref.h"
#include "garray/containers/key_outcome.h"
#include "garray/team/internal/deadlock.h"

namespace garray::internal {
namespace {

absl::Status CheckCount(const FieldList& keys, int64_t count, const char* what) {
  if (count == keys.size()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("there are ", keys.size(), " keys but ", count, " ", what));
}

absl::Status AtPosition(int64_t position, const absl::Status& error) {
  if (error.ok() || IsDeadlock(error)) return error;
  return {error.code(), absl::StrCat("at position ", position, ", ", error.message())};
}

absl::Status Check(const MapCore& map, const ListedWrites& writes, const Change& change) {
  GARRAY_RETURN_IF_ERROR(map.CheckNotExclusive());
  const FieldList& keys = writes.keys;
  GARRAY_RETURN_IF_ERROR(CheckWrites(map, keys, change.has_value() ? &writes.values : nullptr));
  if (writes.expected != nullptr) {
    GARRAY_RETURN_IF_ERROR(CheckCount(keys, writes.expected->size(), "expected values"));
  }
  if (writes.before) GARRAY_RETURN_IF_ERROR(CheckCount(keys, writes.room_for_before, "results"));
  return writes.outcomes.empty() ? absl::OkStatus()
                                 : CheckCount(keys, std::ssize(writes.outcomes), "outcomes");
}

absl::Status WriteChecked(const MapCore& map, const ListedWrites& writes, const Change& change) {
  std::ranges::fill(writes.outcomes, KeyOutcome::kFailed);
  const auto report = [&](int64_t position, const Outcome& outcome, Field before) {
    if (writes.before)
      (*writes.before)(position, outcome.found ? std::optional(before) : std::nullopt);
    if (writes.outcomes.empty() || outcome.shortage != Outcome::Shortage::kNone) return;
    writes.outcomes[position] = outcome.found ? KeyOutcome::kWasPresent : KeyOutcome::kWasAbsent;
  };
  Detail detail = writes.outcomes.empty() ? Detail::kFailures : Detail::kOutcomes;
  if (writes.before) detail = Detail::kValues;
  ListWriter writer(map, change, detail, report);
  WithFormat(map.format(), [&, keys = writes.keys, values = writes.values](const auto& format) {
    const int64_t most = format.max_entry_bytes;
    for (int64_t i = 0; i < keys.size(); ++i) {
      Record record = {keys.Get(i, format.key)};
      if (std::ssize(record.key) > most) {  // Only an erase allows it.
        report(i, {false}, {});
        continue;
      }
      if (change.has_value()) record.value = values.Get(i, format.value);
      // What is cut short is still longer than any value.
      if (writes.expected)
        record.expected = writes.expected->Get(i, format.value).substr(0, most + 1);
      writer.Add(format, i, record);
    }
  });
  const absl::Status status = writer.Finish();
  return AtPosition(writer.failed_position(), status);
}

template <class Format>
class BufferedWrites final : public PendingWrites {
 public:
  BufferedWrites(std::shared_ptr<MapCore> map, const Format& format, std::optional<Op> op)
      : map_(std::move(map)),
        format_(format),
        by_op_(op && *op != Op::kReplace ? std::make_unique<OpChange>(map_->format().value, *op)
                                         : nullptr),
        writer_(*map_,
                by_op_ ? by_op_->get()
                : op   ? kAssignChange
                       : kAppendChange,
                Detail::kFailures, std::nullopt) {}
  BufferedWrites(const BufferedWrites&) = delete;
  BufferedWrites& operator=(const BufferedWrites&) = delete;
  ~BufferedWrites() override {
    if (InForkedChild()) return;
    if (const absl::Status status = Flush(); !status.ok()) Fatal(status.message());
  }

  void Push(Field key, Field value) override {
    if (std::ssize(key) + std::ssize(value) > format_.max_entry_bytes) [[unlikely]]
      return writer_.Fail(0, map_->CheckEntry(key.size() + value.size()));
    writer_.Add(format_, 0, {key, value});
  }

  absl::Status Flush() override {
    return map_->label().Blame(Catch([&] { return writer_.Finish(); }));
  }

 private:
  std::shared_ptr<MapCore> map_;
  Format format_;
  std::unique_ptr<OpChange> by_op_;
  ListWriter writer_;
};

}  // namespace

absl::Status CheckWrites(const MapCore& map, const FieldList& keys, const FieldList* values) {
  GARRAY_RETURN_IF_ERROR(map.window().CheckOpen());
  if (values != nullptr) GARRAY_RETURN_IF_ERROR(CheckCount(keys, values->size(), "values"));
  const MapFormat& format = map.format();
  if (!format.has_strings()) return absl::OkStatus();
  const auto in_map = [&own = map.Own()](Field field) {
    return Overlap(field.data(), std::ssize(field), own.memory, 8 * own.geometry.end);
  };
  for (int64_t i = 0; i < keys.size(); ++i) {
    const Field key = keys.Get(i, format.key);
    const Field value = values != nullptr ? values->Get(i, format.value) : Field();
    if (in_map(key) || in_map(value)) {
      return AtPosition(i, absl::InvalidArgumentError(
                               "a string is a view of the map, which may change: copy it first"));
    }
    if (values == nullptr) continue;
    GARRAY_RETURN_IF_ERROR(AtPosition(i, map.CheckEntry(key.size() + value.size())));
  }
  return absl::OkStatus();
}

absl::Status WriteEach(const MapCore& map, const ListedWrites& writes, const Change& change) {
  absl::Status status = Check(map, writes, change);
  if (status.ok()) {
    const absl::Status memory =
        CatchOutOfMemory([&] { status = WriteChecked(map, writes, change); });
    status.Update(memory);
  }
  return map.label().Blame(status);
}

absl::StatusOr<std::unique_ptr<PendingWrites>> PendingWrites::Create(std::shared_ptr<MapCore> map,
                                                                     std::optional<Op> op) {
  absl::Status status = map->window().CheckOpen();
  if (op && *op != Op::kReplace) status.Update(CheckArithmetic(map->format().value, *op));
  if (!status.ok()) return map->label().Blame(status);
  return WithFormat(map->format(), [&]<class Format>(const Format& format) {
    return std::unique_ptr<PendingWrites>(new BufferedWrites<Format>(map, format, op));
  });
}

}  // namespace garray::internal
