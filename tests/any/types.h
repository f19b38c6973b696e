// Helpers for tests that run on every element type, and are compiled once.
#ifndef TESTS_ANY_TYPES_H_
#define TESTS_ANY_TYPES_H_

#include <cstdint>
#include <cstring>
#include <iterator>
#include <vector>

#include "absl/status/statusor.h"
#include "garray/base/element_type.h"
#include "garray/garray.h"

namespace garray::test {

// Calls `body` with each type of number.
inline void ForEachNumberType(auto body) {
  for (uint8_t kind = 0; kind <= static_cast<uint8_t>(ElementKind::kComplexDouble); ++kind) {
    ElementType type = {};
    WithNumberType(static_cast<ElementKind>(kind),
                   [&]<class T>(T /*zero*/) { type = kElementType<T>; });
    body(type);
  }
}

// Small whole numbers, stored as any type of number.
class Numbers {
 public:
  Numbers(ElementType type, const std::vector<int>& numbers)
      : type_(type), size_(std::ssize(numbers)), words_((2 * size_) + 1) {
    for (int64_t i = 0; i < size_; ++i) {
      std::memcpy(At(i), AnyValue(numbers[i]).ConvertTo(type)->data(), type.size);
    }
  }

  AnyBuffer<const void> values() const { return {type_, words_.data(), size_}; }
  AnyBuffer<void> results() { return {type_, words_.data(), size_}; }

  bool Are(const std::vector<int>& numbers) const {
    return words_ == Numbers(type_, numbers).words_;
  }

 private:
  char* At(int64_t i) { return reinterpret_cast<char*>(words_.data()) + (i * type_.size); }

  ElementType type_;
  int64_t size_;
  std::vector<uint64_t> words_;
};

// Whether `value` is `number` in exactly `type`.
inline bool Is(const absl::StatusOr<AnyValue>& value, ElementType type, int number) {
  return value.ok() && *value == *AnyValue(number).ConvertTo(type);
}

// Whether `array` holds `numbers`, in row-major order.
inline bool Holds(const AnyArray& array, const std::vector<int>& numbers) {
  Numbers seen(array.type(), std::vector<int>(array.size()));
  const bool right = array.Get(array.bounds(), seen.results()).ok() && seen.Are(numbers);
  return array.team().Sync().ok() && right;
}

}  // namespace garray::test

#endif  // TESTS_ANY_TYPES_H_
