// A map's one-sided calls on the keys of other nodes, by the requests of map_requests.h.
#ifndef GARRAY_CONTAINERS_INTERNAL_SERVED_MAP_H_
#define GARRAY_CONTAINERS_INTERNAL_SERVED_MAP_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_lookup.h"
#include "garray/containers/internal/record_bin.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/table.h"
#include "garray/serve/internal/round_trip.h"

namespace garray::internal {

// As ReadEntry, for a `key` of `owner`.
bool ReadServed(const MapCore& map, int owner, Field key, void* value);

// As Table::Apply. It calls the change's merge exactly once if the key is present.
absl::StatusOr<Outcome> WriteServed(const MapCore& map, int owner, Field key, Field value,
                                    const Change& change);

// Finds some of a list's keys, in one request for each frame of an owner's keys or of their values.
class ServedFinds {
 public:
  // It borrows both.
  ServedFinds(const MapCore& map, Answer answer);

  template <class Format>
  [[gnu::always_inline]] void Add(const Format& format, int owner, int64_t position, Field key) {
    if (std::ssize(key) > format.max_entry_bytes) return answer_(position, std::nullopt);
    const int64_t bytes = PackedBytes(key, format.key);
    RecordBin& keys = filling_[owner];
    if (!keys.Fits(bytes) || keys.count() == most_keys_) [[unlikely]]
      MakeRoom(owner, bytes);
    std::byte* at = keys.Append(position, bytes);
    Pack(at, key, format.key);
  }
  // Sends what is left. The caller may then do other work.
  void SendAll();
  // Waits for all replies, and passes them to `answer`.
  absl::Status Finish();

 private:
  struct Part {
    int owner;
    RecordBin keys;
    std::unique_ptr<RoundTrip> call;
  };

  void MakeRoom(int owner, int64_t bytes);
  void Send(int owner, RecordBin keys);
  void ReceiveFirst();

  const MapCore& map_;
  Answer answer_;
  int64_t most_key_bytes_;
  int64_t most_keys_;
  size_t most_sent_;
  // By owner.
  std::vector<RecordBin> filling_;
  std::vector<int> unanswered_;

  std::deque<Part> sent_;
  absl::Status status_;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_SERVED_MAP_H_
