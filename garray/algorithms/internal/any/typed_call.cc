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
