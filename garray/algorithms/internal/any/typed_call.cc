#include "garray/algorithms/internal/any/typed_call.h"

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/team/team.h"

namespace garray::internal {

TypedCall::TypedCall(const char* name, const AnySlice& first) : name_(name), first_(first) {
  RequireDimensions(first, first.array().dims());
}

void TypedCall::RequireDimensions(const AnySlice& slice, int dims) {
  absl::Status status = CheckDimensions("shape", slice.array().shape(), dims);
  status.Update(CheckedRef(slice.box(), dims).status());
  if (status.ok()) return;
  Require({status.code(), absl::StrCat(AnyArrayAccess::CoreOf(slice.array())->label().subject(),
                                       ": ", status.message())});
}

void TypedCall::RequireAlike(const AnySlice& other) {
  RequireDimensions(other, first_.array().dims());
  RequireSameType(other);
}

void TypedCall::RequireMask(const AnySlice& mask) {
  RequireDimensions(mask, mask.array().dims());
  const ElementType type = mask.array().type();
  if (type.is_integer() || type == kElementType<bool>) return;
  Require(absl::InvalidArgumentError(
      absl::StrCat(AnyArrayAccess::CoreOf(mask.array())->label().subject(), " holds ",
                   type.ToString(), ", but flags are bools or integers")));
}

void TypedCall::RequireSameType(const AnySlice& other) {
  RequireDimensions(other, other.array().dims());
  if (other.array().type() == first_.array().type()) return;
  const auto describe = [](const AnyArray& array) {
    return absl::StrCat(AnyArrayAccess::CoreOf(array)->label().subject(), " holds ",
                        array.type().ToString());
  };
  Require(absl::InvalidArgumentError(
      absl::StrCat(describe(first_.array()), ", but ", describe(other.array()))));
}

AnyValue TypedCall::Convert(const AnyValue& value) {
  absl::StatusOr<AnyValue> converted = value.ConvertTo(first_.array().type());
  Require(converted.status());
  return std::move(converted).value_or(AnyValue());
}

absl::Status TypedCall::Check() const {
  if (own_.ok()) return own_;
  TeamState& team = StateOf(first_.array().team());
  return SyncAndAgree(team, name_, {}, Blame(team, name_, own_));
}

}  // namespace garray::internal
