// A list of writes to one table, as *records*: each a packed key, then its value unless the change
// takes none, and for Rule::kIfExpected the expected one.
#ifndef GARRAY_CONTAINERS_INTERNAL_TABLE_RECORDS_H_
#define GARRAY_CONTAINERS_INTERNAL_TABLE_RECORDS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/node_tables.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_writer.h"

namespace garray::internal {

struct Record {
  Field key;
  Field value = {};
  Field expected = {};
};

// Which fields the records of a change have.
struct RecordShape {
  explicit RecordShape(const Change& change)
      : has_value(change.has_value()), has_expected(change.rule == Change::Rule::kIfExpected) {}

  template <class Format>
  [[gnu::always_inline]] int64_t Bytes(const Format& format, const Record& record) const {
    return PackedBytes(record.key, format.key) +
           (has_value ? PackedBytes(record.value, format.value) : 0) +
           (has_expected ? PackedBytes(record.expected, format.value) : 0);
  }
  template <class Format>
  [[gnu::always_inline]] void Write(const Format& format, const Record& record,
                                    std::byte* at) const {
    Pack(at, record.key, format.key);
    if (has_value) Pack(at, record.value, format.value);
    if (has_expected) Pack(at, record.expected, format.value);
  }
  // Moves `at` past it.
  template <class Format>
  [[gnu::always_inline]] Record Read(const Format& format, const std::byte*& at) const {
    Record record = {UnpackField(at, format.key)};
    if (has_value) record.value = UnpackField(at, format.value);
    if (has_expected) record.expected = UnpackField(at, format.value);
    return record;
  }

  bool has_value;
  bool has_expected;
};

// Which records' results a caller wants: those that fail, all, or all and the value from before a
// merge.
enum class Detail : uint8_t { kFailures, kOutcomes, kValues };

struct RecordWrites {
  std::span<const std::byte> records;
  const Change& change;  // With Rule::kIfExpected it needs no merge.
  Detail detail;
  Lease lease = Lease::kRespect;
};

// Gets the result of the record with that `index`, under its lock. Returns whether to go on.
using RecordReport = absl::FunctionRef<bool(uint32_t index, const Outcome& outcome, Field before)>;

struct Applied {
  int64_t count;
  std::vector<uint32_t> left;  // Their indices, ascending.
};

// Applies the records stripe by stripe, and those of one key in their order, until `persist` gives
// up or `report` has had enough.
Applied ApplyToTable(NodeTables& tables, int owner, const RecordWrites& writes, Persist persist,
                     RecordReport report);

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_TABLE_RECORDS_H_
