#include "garray/fortran/internal/argument.h"

#include <ISO_Fortran_binding.h>

#include <algorithm>
#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"

namespace garray::internal::fortran {
namespace {

constexpr std::array<std::pair<int, ElementType>, 8> kNumberTypes = {{
    {CFI_type_int8_t, kElementType<int8_t>},
    {CFI_type_int16_t, kElementType<int16_t>},
    {CFI_type_int32_t, kElementType<int32_t>},
    {CFI_type_int64_t, kElementType<int64_t>},
    {CFI_type_float, kElementType<float>},
    {CFI_type_double, kElementType<double>},
    {CFI_type_float_Complex, kElementType<std::complex<float>>},
    {CFI_type_double_Complex, kElementType<std::complex<double>>},
}};

}  // namespace

CFI_type_t CodeOf(ElementType type) {
  for (const auto& [code, number] : kNumberTypes) {
    if (number == type) return static_cast<CFI_type_t>(code);
  }
  return CFI_type_other;
}

ElementType Argument::type() const {
  for (const auto& [code, number] : kNumberTypes) {
    if (code == descriptor_->type) return number;
  }
  return ElementType::Opaque(static_cast<int64_t>(descriptor_->elem_len));
}

AnyIndex Argument::shape() const {
  AnyIndex shape;
  for (int d = descriptor_->rank - 1; d >= 0; --d) {
    const int64_t extent = descriptor_->dim[d].extent;
    // For an empty section gfortran may give the difference of its bounds.
    shape.push_back(extent == -1 && d == descriptor_->rank - 1 ? extent
                                                               : std::max<int64_t>(extent, 0));
  }
  return shape;
}

int64_t Argument::size() const {
  int64_t size = 1;
  for (const int64_t extent : shape()) size *= extent;
  return size;
}

bool Argument::contiguous() const {
  auto bytes = static_cast<int64_t>(descriptor_->elem_len);
  for (int d = 0; d < descriptor_->rank; bytes *= descriptor_->dim[d++].extent) {
    if (descriptor_->dim[d].extent > 1 && descriptor_->dim[d].sm != bytes) return size() == 0;
  }
  return true;
}

AnyIndex Argument::strides() const {
  const int64_t size = type().size;
  AnyIndex strides;
  for (int d = descriptor_->rank - 1; d >= 0; --d) {
    const int64_t bytes = descriptor_->dim[d].sm;
    if (bytes <= 0 || bytes % size != 0) return {};
    strides.push_back(bytes / size);
  }
  return strides;
}

absl::Status Argument::Mistake(const std::string& cause) const {
  return absl::InvalidArgumentError(absl::StrCat("`", name_, "` ", cause));
}

absl::Status Argument::CheckType(ElementType wanted) const {
  if (type() == wanted) return absl::OkStatus();
  return Mistake(
      absl::StrCat("is ", type().ToString(), ", but the array holds ", wanted.ToString()));
}

absl::Status Argument::CheckSize(int64_t wanted) const {
  if (size() == wanted) return absl::OkStatus();
  if (size() < 0) return Mistake("has an assumed size: pass a section of it");
  return Mistake(absl::StrCat("has ", size(), " elements, and needs ", wanted,
                              descriptor_->rank == 0 ? ": pass an array or a section" : ""));
}

template <class Visit>
void Argument::ForEachElement(Visit visit) const {
  std::array<int64_t, CFI_MAX_RANK> index = {};
  int64_t offset = 0;
  for (int64_t left = size(); left > 0; --left) {
    visit(static_cast<std::byte*>(data()) + offset);
    for (int d = 0; d < descriptor_->rank; ++d) {
      const CFI_dim_t& dimension = descriptor_->dim[d];
      offset += dimension.sm;
      if (++index[d] < dimension.extent) break;
      offset -= std::exchange(index[d], 0) * dimension.sm;
    }
  }
}

void Argument::CopyTo(std::byte* dense) const {
  ForEachElement(
      [&](const std::byte* at) { dense = std::copy_n(at, descriptor_->elem_len, dense); });
}

void Argument::CopyFrom(const std::byte* dense) const {
  ForEachElement([&](std::byte* at) {
    std::memcpy(at, dense, descriptor_->elem_len);
    dense += descriptor_->elem_len;
  });
}

absl::StatusOr<std::vector<int64_t>> Argument::Integers(std::optional<int64_t> count) const {
  std::vector<int64_t> values;
  if (!present()) return values;
  if (!type().is_integer()) return Mistake("is not an integer");
  GARRAY_RETURN_IF_ERROR(count ? CheckSize(*count) : CheckSizeKnown());
  values.reserve(size());
  WithNumberType(type().kind, [&]<class T>(T /*zero*/) {
    if constexpr (Integer<T>) {
      ForEachElement(
          [&](const std::byte* at) { values.push_back(static_cast<int64_t>(LoadBytes<T>(at))); });
    }
  });
  return values;
}

absl::StatusOr<std::vector<int64_t>> Argument::Logicals(int64_t count) const {
  std::vector<int64_t> values;
  if (!present()) return values;
  if ((descriptor_->type & CFI_type_mask) != CFI_type_Logical) return Mistake("is not a logical");
  GARRAY_RETURN_IF_ERROR(CheckSize(count));
  ForEachElement([&](const std::byte* at) {
    values.push_back(std::count(at, at + type().size, std::byte{0}) < type().size ? 1 : 0);
  });
  return values;
}

absl::StatusOr<AnyIndex> Argument::Reversed(int64_t count, int64_t shift) const {
  GARRAY_ASSIGN_OR_RETURN(std::vector<int64_t> values, Integers(count));
  std::ranges::reverse(values);
  for (int64_t& value : values) value = Combine<Op::kSum>(value, shift);
  return AnyIndex(values);
}

absl::StatusOr<bool> Argument::Flag(bool if_left_out) const {
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> flags, Logicals(1));
  return flags.empty() ? if_left_out : flags[0] != 0;
}

absl::StatusOr<AnyValue> Argument::Value(ElementType wanted) const {
  GARRAY_RETURN_IF_ERROR(CheckSize(1));
  absl::StatusOr<AnyValue> value = AnyValue(type(), data()).ConvertTo(wanted);
  if (value.ok()) return value;
  return Mistake(absl::StrCat("does not suit the array: ", value.status().message()));
}

std::string Argument::Text() const {
  if (!present()) return "";
  return std::string(absl::StripTrailingAsciiWhitespace(
      {static_cast<const char*>(data()), descriptor_->elem_len}));
}

absl::Status Argument::CheckResult(ElementType given, int64_t count) const {
  if (!present()) return absl::OkStatus();
  GARRAY_RETURN_IF_ERROR(CheckSize(count));
  // Another kind will do, but not another type.
  if (type().is_number() && type().is_integer() == given.is_integer() &&
      type().is_complex() == given.is_complex())
    return absl::OkStatus();
  return Mistake(absl::StrCat("is ", type().ToString(), ", but the result is ", given.ToString()));
}

absl::Status Argument::SetValue(const AnyValue& value) const {
  if (!present()) return absl::OkStatus();
  GARRAY_RETURN_IF_ERROR(CheckResult(value.type()));
  const absl::StatusOr<AnyValue> converted = value.ConvertTo(type());
  if (!converted.ok()) return Mistake(absl::StrCat("cannot hold the result, ", value.ToString()));
  CopyFrom(static_cast<const std::byte*>(converted->data()));
  return absl::OkStatus();
}

absl::Status Argument::SetReversed(const AnyIndex& index, int64_t shift) const {
  if (!present()) return absl::OkStatus();
  GARRAY_RETURN_IF_ERROR(CheckResult(kElementType<int64_t>, std::ssize(index)));
  std::string bytes;
  for (size_t d = index.size(); d-- > 0;) {
    const absl::StatusOr<AnyValue> converted = AnyValue(index[d] + shift).ConvertTo(type());
    if (!converted.ok()) return Mistake(absl::StrCat("cannot hold the result, ", index[d] + shift));
    bytes += converted->bytes();
  }
  CopyFrom(reinterpret_cast<const std::byte*>(bytes.data()));
  return absl::OkStatus();
}

DenseElements::DenseElements(const Argument& argument) : argument_(argument) {
  if (argument.contiguous()) return;
  copy_.resize(argument.size() * argument.type().size);
  argument.CopyTo(copy_.data());
}

void DenseElements::WriteBack() const {
  if (!copy_.empty()) argument_.CopyFrom(copy_.data());
}

}  // namespace garray::internal::fortran
