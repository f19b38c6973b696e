#ifndef GARRAY_CONTAINERS_LOCAL_ENTRIES_H_
#define GARRAY_CONTAINERS_LOCAL_ENTRIES_H_

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"

namespace garray {

// The entries that one rank owns, as a range of (key, value) pairs in no useful order. Each pair
// is a copy, so writing to it does not change the map. A string comes as a std::string_view into
// the map. See HashMap::Local.
template <class K, class V>
class LocalEntries {
 public:
  class Iterator {
   public:
    using iterator_concept = std::forward_iterator_tag;  // NOLINT(*-identifier-naming)
    using iterator_category = std::input_iterator_tag;   // NOLINT(*-identifier-naming)
    using value_type = std::pair<internal::ViewOf<K>, internal::ViewOf<V>>;
    using difference_type = std::ptrdiff_t;  // NOLINT(*-identifier-naming)

    Iterator() = default;

    value_type operator*() const {
      const auto [key, value] = map_->OwnEntry(slot_);
      return {internal::FromField<K>(key), internal::FromField<V>(value)};
    }
    Iterator& operator++() {
      slot_ = map_->NextOwn(slot_ + 1);
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const = default;

   private:
    friend class LocalEntries;

    Iterator(const internal::MapCore* map, int64_t slot) : map_(map), slot_(slot) {}

    const internal::MapCore* map_ = nullptr;
    int64_t slot_ = 0;
  };

  Iterator begin() const { return {map_, map_->NextOwn(0)}; }
  Iterator end() const { return {map_, map_->geometry().slot_count()}; }
  int64_t size() const { return map_->OwnSize(); }

 private:
  template <class, class, class, class>
  friend class HashMap;

  explicit LocalEntries(const internal::MapCore& map) : map_(&map) {}

  const internal::MapCore* map_;
};

}  // namespace garray

#endif  // GARRAY_CONTAINERS_LOCAL_ENTRIES_H_
