#include "garray/containers/internal/op_change.h"

#include <cstring>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"

namespace garray::internal {
namespace {

template <class V>
struct OpMerger {
  std::optional<Field> operator()(Field held, Field value) const {
    if (before != nullptr) std::memcpy(before, held.data(), sizeof(V));
    return ToField(merged = Combine(op, FromField<V>(held), FromField<V>(value)));
  }

  Op op;
  void* before;
  mutable V merged = {};
};

}  // namespace

absl::Status CheckArithmetic(ElementType type, Op op) {
  if (type.is_number()) return CheckOp(type, op);
  return absl::InvalidArgumentError(
      absl::StrCat("its values are ", type.ToString(), ", not numbers"));
}

OpChange::OpChange(ElementType type, Op op, void* before) {
  WithNumberType(type.kind, [&]<class V>(V /*zero*/) {
    static_assert(sizeof(OpMerger<V>) <= sizeof(merger_));
    change_.merge.emplace(*std::construct_at(reinterpret_cast<OpMerger<V>*>(merger_.data()),
                                             OpMerger<V>{op, before}));
  });
  change_.if_present = Change::IfPresent::kMerge;
  change_.rule = Change::Rule::kOp;
  change_.op = op;
}

}  // namespace garray::internal
