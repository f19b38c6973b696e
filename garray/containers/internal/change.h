#ifndef GARRAY_CONTAINERS_INTERNAL_CHANGE_H_
#define GARRAY_CONTAINERS_INTERNAL_CHANGE_H_

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "garray/base/op.h"
#include "garray/containers/internal/field.h"

namespace garray::internal {

// What a write does to a map, given a key and a value.
struct Change {
  // Returns what to store, if anything. That must stay valid until the next call.
  using Merge = absl::FunctionRef<std::optional<Field>(Field held, Field value)>;

  enum class IfAbsent : uint8_t { kInsert, kSkip };
  enum class IfPresent : uint8_t { kKeep, kAssign, kMerge, kErase, kAppend };

  // What a merge computes. The owner of a served map can do all but the first by itself.
  enum class Rule : uint8_t { kFunction, kOp, kIfExpected };

  IfAbsent if_absent;
  IfPresent if_present;
  std::optional<Merge> merge = {};
  Rule rule = Rule::kFunction;
  Op op = Op::kReplace;  // For kOp.
  Field expected = {};   // For kIfExpected, which stores the value if these bytes are held.

  Change IfExpected(Field bytes) const {
    return {if_absent, if_present, merge, Rule::kIfExpected, op, bytes};
  }

  bool has_value() const { return if_present != IfPresent::kErase; }
};

inline const Change kInsertChange = {Change::IfAbsent::kInsert, Change::IfPresent::kKeep};
inline const Change kAssignChange = {Change::IfAbsent::kInsert, Change::IfPresent::kAssign};
inline const Change kAppendChange = {Change::IfAbsent::kInsert, Change::IfPresent::kAppend};
inline const Change kEraseChange = {Change::IfAbsent::kSkip, Change::IfPresent::kErase};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_CHANGE_H_
