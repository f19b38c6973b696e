// Keys and values as the untyped core of a map sees them.
#ifndef GARRAY_CONTAINERS_INTERNAL_FIELD_H_
#define GARRAY_CONTAINERS_INTERNAL_FIELD_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "garray/base/internal/arguments.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"

namespace garray::internal {

// The bytes of a key or a value.
using Field = std::string_view;

// What a key or a value of `type` takes in a table's slot.
constexpr int64_t WordsInSlot(const ElementType& type) {
  return type.is_string() ? 2 : (type.size + 7) >> 3;
}

template <class T>
concept Portable = kPortable<T> && !std::is_const_v<T> && !std::is_array_v<T>;

// Whether equal values of T have equal bytes.
template <class T>
inline constexpr bool kBytewise = String<T> || std::has_unique_object_representations_v<T>;
template <class A, class B>
inline constexpr bool kBytewise<std::pair<A, B>> =
    kBytewise<A> && kBytewise<B> && sizeof(std::pair<A, B>) == sizeof(A) + sizeof(B);

template <class T>
using ViewOf = std::conditional_t<String<T>, std::string_view, T>;

template <class T>
Field ToField(const T& value) {
  if constexpr (String<T> || std::same_as<T, std::string_view>) {
    return value;
  } else {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
  }
}

template <class T>
ViewOf<T> FromField(Field field) {
  if constexpr (String<T>) {
    return field;
  } else {
    return LoadBytes<T>(field.data());
  }
}

// `field` with a size that the compiler knows, if it knows `type`.
[[gnu::always_inline]] inline Field Sized(Field field, const ElementType& type) {
  return type.is_string() ? field : Field(field.data(), static_cast<size_t>(type.size));
}

// A borrowed list of fields.
class FieldList {
 public:
  FieldList() = default;
  // `count` items, or with a `step` of 0 the first so many times.
  template <class T>
  FieldList(const T* items, size_t count, int64_t step = 1)
      : items_(reinterpret_cast<const char*>(items)),
        count_(static_cast<int64_t>(count)),
        stride_(step * static_cast<int64_t>(sizeof(T))),
        view_([](const void* item) { return ToField(*static_cast<const T*>(item)); }) {}

  // `count` fields of `bytes` each, end to end, of a type that is no string.
  static FieldList Packed(const void* items, int64_t count, int64_t bytes) {
    return {static_cast<const char*>(items), static_cast<size_t>(count), bytes};
  }

  int64_t size() const { return count_; }

  [[gnu::always_inline]] Field Get(int64_t i, const ElementType& type) const {
    const char* item = items_ + (i * stride_);
    return type.is_string() ? view_(item) : Field(item, static_cast<size_t>(type.size));
  }
  void Prefetch(int64_t i) const { PrefetchToRead(items_ + (i * stride_)); }

 private:
  const char* items_ = nullptr;
  int64_t count_ = 0;
  int64_t stride_ = 0;
  Field (*view_)(const void*) = nullptr;
};

// A parameter that takes any contiguous range of T, or of views of T.
template <class T>
class ListOf : public FieldList {
 public:
  ListOf() = default;
  template <std::ranges::contiguous_range Range, class Item = std::ranges::range_value_t<Range>>
    requires std::same_as<Item, T> || std::same_as<Item, ViewOf<T>>
  ListOf(const Range& items)  // NOLINT(google-explicit-constructor)
      : FieldList(std::ranges::data(items), std::ranges::size(items)) {}
  template <Unlistable<const T> Range>
    requires Unlistable<const Range&, const ViewOf<T>>
  ListOf(const Range& /*items*/) {  // NOLINT(google-explicit-constructor)
    RefuseList<Range>();
  }
  ListOf(std::initializer_list<ViewOf<T>> items) : FieldList(items.begin(), items.size()) {}
};

struct MapFormat {
  ElementType key;
  ElementType value;
  // The program's own, or null to go by the bytes.
  uint64_t (*hash)(Field key) = nullptr;
  bool (*equal)(Field a, Field b) = nullptr;
  int64_t max_entry_bytes = 0;  // Of a key and its value together.
  // Of a MultiMap, whose `value` is a string of these, packed end to end.
  std::optional<ElementType> listed = {};

  bool has_strings() const { return key.is_string() || value.is_string(); }
};

// The most that the packed values of a MultiMap's key take, which one MPI message holds.
inline constexpr int64_t kMostListBytes = 2'000'000'000;

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_FIELD_H_
