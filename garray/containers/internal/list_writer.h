#ifndef GARRAY_CONTAINERS_INTERNAL_LIST_WRITER_H_
#define GARRAY_CONTAINERS_INTERNAL_LIST_WRITER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/record_bin.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_records.h"
#include "garray/serve/internal/round_trip.h"

namespace garray::internal {

// Sorts writes into a bin for each owner, and applies a bin when it is full: on this node at once,
// and on the served transport by a request, which travels while the next bin fills. An owner has
// one at a time, so the writes of a key keep their order even if it leaves some undone.
class ListWriter {
 public:
  // Gets the result of a write. `before` is for Detail::kValues and a key that was found.
  using Report = absl::FunctionRef<void(int64_t position, const Outcome& outcome, Field before)>;

  // It borrows all. `report` may be left out for Detail::kFailures.
  ListWriter(const MapCore& map, const Change& change, Detail detail, std::optional<Report> report);

  // The record's key and value fit the map.
  template <class Format>
  [[gnu::always_inline]] void Add(const Format& format, int64_t position, const Record& record) {
    const int owner = map_.Owner(record.key, Probe::Of(format, record.key).hash);
    const int64_t bytes = shape_.Bytes(format, record);
    Part* part = parts_[owner].get();
    if (part == nullptr || !part->filling.Fits(bytes)) [[unlikely]]
      part = &MakeRoom(owner, bytes);
    shape_.Write(format, record, part->filling.Append(position, bytes));
  }

  // Notes an error that the caller has found in the write at `position`.
  void Fail(int64_t position, const absl::Status& error);

  // Completes all. Returns the error of the first write that failed since the last call, and its
  // position.
  absl::Status Finish();
  int64_t failed_position() const { return failed_position_; }

 private:
  struct Part {
    int owner;
    RecordBin filling = {};
    RecordBin sent = {};
    std::unique_ptr<RoundTrip> call = {};
  };

  Part& MakeRoom(int owner, int64_t bytes);
  bool IsRequested(int owner) const;
  void PassOn(Part& part);
  void ApplyOnNode(int owner, const RecordBin& bin);
  void ApplyOneByOne(int owner, const RecordBin& bin);
  void Send(Part& part, bool may_park);
  // Returns once all of `part.sent` is done.
  void Receive(Part& part);
  void NoteResult(int owner, const RecordBin& bin, uint32_t index, Outcome outcome, Field before);
  void NoteReleases(int owner, const RecordBin& bin) const;

  const MapCore& map_;
  const Change& change_;
  RecordShape shape_;
  Detail detail_;
  std::optional<Report> report_;
  int64_t bin_bytes_;
  std::vector<std::unique_ptr<Part>> parts_;  // By owner; null until used.
  std::vector<Part*> used_;

  absl::Status status_;
  int64_t failed_position_ = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_LIST_WRITER_H_
