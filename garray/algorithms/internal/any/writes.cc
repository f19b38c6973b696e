// The algorithms that write each element of an AnyArray from others.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/algorithms/any_algorithms.h"
#include "garray/algorithms/copy.h"
#include "garray/algorithms/elementwise.h"
#include "garray/algorithms/internal/any/typed_call.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/algorithms/pack.h"
#include "garray/algorithms/scan.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"

namespace garray {

using internal::Takes;
using internal::Typed;
using internal::TypedCall;
using internal::Untyped;

namespace {

absl::Status FillWithBytes(const internal::Operand& operand, const AnyValue& value) {
  const auto fill = [&](const internal::Row& row) {
    internal::WithSize(operand.element_bytes(), [&](auto size) {
      for (int64_t i = 0; i < row.count; ++i) {
        std::memcpy(row.data[0] + (i * row.stride[0] * size), value.data(), size);
      }
    });
  };
  return internal::RunPass({"Fill"}, {operand}, internal::ByRow(fill));
}

// `kind` is what the sub-team, whose slice is `part` if this rank has one, does to `whole`.
absl::Status CopyWithPart(const char* name, const AnySlice& whole, const AnySlice* part,
                          internal::Access::Kind kind) {
  TypedCall call(name, whole);
  if (part != nullptr) call.RequireAlike(*part);
  GARRAY_RETURN_IF_ERROR(call.Check());
  return internal::CopyWithSubTeam(Untyped(whole),
                                   part ? std::optional(Untyped(*part)) : std::nullopt, kind);
}

absl::Status ScanAny(const char* name, const AnySlice& source, const AnySlice* heads,
                     const AnySlice& destination, bool exclusive, Op op) {
  TypedCall call(name, destination);
  call.RequireAlike(source);
  if (heads != nullptr) call.RequireMask(*heads);
  return call.Run<Takes::kNumbers>([&]<class T>(T /*zero*/) {
    const internal::Operand flags = Untyped(heads != nullptr ? *heads : source);
    return internal::ScanWithOp<T>(name, Untyped(source), heads != nullptr ? &flags : nullptr,
                                   Untyped(destination), exclusive, op);
  });
}

absl::Status CheckPacking(const char* name, const AnySlice& whole, const AnySlice& mask,
                          const AnySlice& packed) {
  TypedCall call(name, whole);
  call.RequireMask(mask);
  call.RequireSameType(packed);
  return call.Check();
}

}  // namespace

absl::Status Fill(const AnySlice& destination, const AnyValue& value) {
  TypedCall call("Fill", destination);
  const AnyValue element = call.Convert(value);
  GARRAY_RETURN_IF_ERROR(call.Check());
  if (element.type() == kElementType<bool>) {
    return Fill(Typed<bool>(destination), element.bytes()[0] != 0);
  }
  if (!element.type().is_number()) return FillWithBytes(Untyped(destination), element);
  return call.Run<Takes::kNumbers>([&]<class T>(T /*zero*/) {
    return Fill(Typed<T>(destination), internal::LoadBytes<T>(element.data()));
  });
}

absl::Status Copy(const AnySlice& source, const AnySlice& destination) {
  TypedCall call("Copy", destination);
  call.RequireSameType(source);
  GARRAY_RETURN_IF_ERROR(call.Check());
  return internal::CopyOperand("Copy", Untyped(source), Untyped(destination));
}

absl::Status Permute(const AnySlice& source, const AnySlice& destination, const AnyIndex& axes) {
  TypedCall call("Permute", destination);
  call.RequireAlike(source);
  call.Require(internal::CheckDimensions("the order of axes", axes, destination.array().dims()));
  GARRAY_RETURN_IF_ERROR(call.Check());
  return internal::CopyOperand("Permute", Untyped(source), Untyped(destination), axes);
}

absl::Status Transpose(const AnySlice& source, const AnySlice& destination) {
  TypedCall call("Permute", destination);
  call.RequireDimensions(destination, 2);
  GARRAY_RETURN_IF_ERROR(call.Check());
  return Permute(source, destination, {1, 0});
}

absl::Status CopyToSubTeam(const AnySlice& source, const AnySlice& destination) {
  return CopyWithPart("CopyToSubTeam", source, &destination, internal::Access::Kind::kGet);
}

absl::Status CopyToSubTeam(const AnySlice& source, std::nullptr_t /*destination*/) {
  return CopyWithPart("CopyToSubTeam", source, nullptr, internal::Access::Kind::kGet);
}

absl::Status CopyFromSubTeam(const AnySlice& source, const AnySlice& destination) {
  return CopyWithPart("CopyFromSubTeam", destination, &source, internal::Access::Kind::kPut);
}

absl::Status CopyFromSubTeam(std::nullptr_t /*source*/, const AnySlice& destination) {
  return CopyWithPart("CopyFromSubTeam", destination, nullptr, internal::Access::Kind::kPut);
}

absl::Status Scale(const AnySlice& x, const AnyValue& alpha) {
  TypedCall call("Scale", x);
  const AnyValue factor = call.Convert(alpha);
  return call.Run<Takes::kNumbers>([&]<class T>(T /*zero*/) {
    return Scale(Typed<T>(x), internal::LoadBytes<T>(factor.data()));
  });
}

absl::Status Axpy(const AnyValue& alpha, const AnySlice& x, const AnySlice& y) {
  TypedCall call("Axpy", y);
  call.RequireAlike(x);
  const AnyValue factor = call.Convert(alpha);
  return call.Run<Takes::kNumbers>([&]<class T>(T /*zero*/) {
    return Axpy(internal::LoadBytes<T>(factor.data()), Typed<T>(x), Typed<T>(y));
  });
}

absl::Status InclusiveScan(const AnySlice& source, const AnySlice& destination, Op op) {
  return ScanAny("InclusiveScan", source, nullptr, destination, /*exclusive=*/false, op);
}

absl::Status ExclusiveScan(const AnySlice& source, const AnySlice& destination, Op op) {
  return ScanAny("ExclusiveScan", source, nullptr, destination, /*exclusive=*/true, op);
}

absl::Status SegmentedInclusiveScan(const AnySlice& source, const AnySlice& heads,
                                    const AnySlice& destination, Op op) {
  return ScanAny("SegmentedInclusiveScan", source, &heads, destination, /*exclusive=*/false, op);
}

absl::Status SegmentedExclusiveScan(const AnySlice& source, const AnySlice& heads,
                                    const AnySlice& destination, Op op) {
  return ScanAny("SegmentedExclusiveScan", source, &heads, destination, /*exclusive=*/true, op);
}

absl::StatusOr<int64_t> Pack(const AnySlice& source, const AnySlice& mask, const AnySlice& packed) {
  GARRAY_RETURN_IF_ERROR(CheckPacking("Pack", source, mask, packed));
  return internal::PackOperand(Untyped(source), Untyped(mask), Untyped(packed));
}

absl::StatusOr<int64_t> Unpack(const AnySlice& packed, const AnySlice& mask,
                               const AnySlice& destination) {
  GARRAY_RETURN_IF_ERROR(CheckPacking("Unpack", destination, mask, packed));
  return internal::UnpackOperand(Untyped(packed), Untyped(mask), Untyped(destination));
}

}  // namespace garray
