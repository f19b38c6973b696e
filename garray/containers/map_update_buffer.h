#ifndef GARRAY_CONTAINERS_MAP_UPDATE_BUFFER_H_
#define GARRAY_CONTAINERS_MAP_UPDATE_BUFFER_H_

#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/handle.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/hash_map.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_lists.h"
#include "garray/containers/internal/multi_map_values.h"
#include "garray/containers/multi_map.h"

namespace garray {

// Takes updates of a map one at a time, and applies them in lists:
//
//   GARRAY_ASSIGN_OR_RETURN(auto updates, garray::MapUpdateBuffer<std::string,
//   int>::Create(counts)); for (std::string_view word : words) updates.Push(word, 1);
//   GARRAY_RETURN_IF_ERROR(updates.Flush());
//
// One-sided. One thread at a time uses it. Updates of one key apply in the order pushed. No Sync
// reaches the updates still in here.
//
// Destroying it flushes, and ends the job with a message if that fails.
template <class K, class V>
class MapUpdateBuffer {
 public:
  // An update combines its value into the key's by `op`, or inserts it. Op::kReplace assigns, and
  // suits any V. Returns InvalidArgument if V lacks `op`.
  template <class Hash, class Equal>
  static absl::StatusOr<MapUpdateBuffer> Create(HashMap<K, V, Hash, Equal>& map, Op op = Op::kSum) {
    GARRAY_ASSIGN_OR_RETURN(auto writes,
                            internal::PendingWrites::Create(internal::MapAccess::CoreOf(map), op));
    return MapUpdateBuffer(std::move(writes), /*appends=*/false);
  }
  // An update appends its value to the key's.
  template <class Hash, class Equal>
  static absl::StatusOr<MapUpdateBuffer> Create(MultiMap<K, V, Hash, Equal>& map) {
    GARRAY_ASSIGN_OR_RETURN(
        auto writes, internal::PendingWrites::Create(internal::MultiMapAccess::CoreOf(map), {}));
    return MapUpdateBuffer(std::move(writes), /*appends=*/true);
  }

  void Push(const internal::ViewOf<K>& key, const internal::ViewOf<V>& value) {
    if (internal::String<V> && appends_) {
      writes_->Push(internal::ToField(key), internal::PackedValue<V>(value));
    } else {
      writes_->Push(internal::ToField(key), internal::ToField(value));
    }
  }

  // On return, all that was pushed is done at the owners. An update that fails, as when its owner
  // has no room, is dropped alone. This returns the first such error since the last Flush.
  absl::Status Flush() { return writes_->Flush(); }

 private:
  MapUpdateBuffer(std::unique_ptr<internal::PendingWrites> writes, bool appends)
      : writes_(std::move(writes)), appends_(appends) {}

  internal::Handle<std::unique_ptr<internal::PendingWrites>> writes_;
  bool appends_;
};

}  // namespace garray

#endif  // GARRAY_CONTAINERS_MAP_UPDATE_BUFFER_H_
