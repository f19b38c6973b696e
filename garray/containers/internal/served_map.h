// A map's one-sided calls on the keys of other nodes, by the requests of map_requests.h.
#ifndef GARRAY_CONTAINERS_INTERNAL_SERVED_MAP_H_
#define GARRAY_CONTAINERS_INTERNAL_SERVED_MAP_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_lookup.h"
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

  void Add(int owner, int64_t position, Field key);
  // Sends what is left. The caller may then do other work.
  void SendAll();
  // Waits for all replies, and passes them to `answer`.
  absl::Status Finish();

 private:
  struct Part {
    int owner;
    std::string keys;  // Packed.
    std::vector<int64_t> positions;
    std::unique_ptr<RoundTrip> call;
  };

  void Send(Part& part);
  void ReceiveFirst();

  const MapCore& map_;
  Answer answer_;
  int64_t most_key_bytes_;
  int64_t most_keys_;
  size_t most_sent_;
  // By owner.
  std::vector<Part> filling_;
  std::vector<int> unanswered_;

  std::deque<Part> sent_;
  absl::Status status_;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_SERVED_MAP_H_
