#include "garray/base/any_value.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "spdlog/fmt/fmt.h"

namespace garray {
namespace {

using internal::Complex;
using internal::Integer;
using internal::Real;

// Holds any number, or a bool, with no loss.
using WideNumber = std::variant<int64_t, uint64_t, double, std::complex<double>>;

std::optional<WideNumber> Widen(const AnyValue& value) {
  if (value.type() == kElementType<bool>) return int64_t{value.bytes()[0] != 0 ? 1 : 0};
  std::optional<WideNumber> wide;
  WithNumberType(value.type().kind, [&]<class T>(T /*zero*/) {
    using Whole = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    using Wide = std::conditional_t<Integer<T>, Whole,
                                    std::conditional_t<Real<T>, double, std::complex<double>>>;
    if (value.type() == kElementType<T>) wide = Wide{internal::LoadBytes<T>(value.data())};
  });
  return wide;
}

template <class T>
bool IsFinite(const T& number) {
  return std::isfinite(std::real(number)) && std::isfinite(std::imag(number));
}

// Returns nothing if no From converts to a To.
template <class To, class From>
std::optional<absl::StatusOr<AnyValue>> Narrow(const From& number) {
  const auto too_large = [&] {
    return absl::OutOfRangeError(
        absl::StrCat(AnyValue(number).ToString(), " does not fit ", kElementType<To>.ToString()));
  };
  if constexpr (Complex<To> || (Real<To> && !Complex<From>)) {
    To rounded = {};
    if constexpr (Complex<To> && !Complex<From>) {
      rounded = static_cast<typename To::value_type>(number);
    } else {
      rounded = static_cast<To>(number);
    }
    if (IsFinite(number) && !IsFinite(rounded)) return too_large();
    return AnyValue(rounded);
  } else if constexpr (Integer<From>) {
    if (std::cmp_less(number, +std::numeric_limits<To>::min()) ||
        std::cmp_greater(number, +std::numeric_limits<To>::max())) {
      return too_large();
    }
    return AnyValue(static_cast<To>(number));
  } else {
    return std::nullopt;
  }
}

const char* WhyNotConvertible(ElementType from, ElementType to) {
  if (from.is_string()) return ": it is text";
  if (to.is_string()) return ": it is not text";
  if (!from.is_number() || !to.is_number()) return "";
  return to.is_integer() ? ": its type is not an integer" : ": it is complex";
}

}  // namespace

AnyValue::AnyValue(ElementType type, const void* bytes)
    : type_(type), bytes_(std::max<int64_t>(type.size, 0)) {
  if (bytes != nullptr) std::memcpy(bytes_.data(), bytes, bytes_.size());
}

void AnyValue::Assign(std::string_view bytes) {
  bytes_.resize(bytes.size());  // Its own assign would copy byte by byte.
  bytes.copy(bytes_.data(), bytes.size());
}

absl::StatusOr<AnyValue> AnyValue::ConvertTo(ElementType type) const {
  if (type_.size < 1) return absl::InvalidArgumentError("a value is missing");
  if (type == type_) return *this;
  std::optional<absl::StatusOr<AnyValue>> converted;
  if (const std::optional<WideNumber> wide = Widen(*this)) {
    const auto narrow = [&]<class To>(To /*zero*/) {
      converted = std::visit([](const auto& number) { return Narrow<To>(number); }, *wide);
    };
    type.kind == ElementKind::kBool ? narrow(false) : WithNumberType(type.kind, narrow);
  }
  if (converted) return *converted;
  return absl::InvalidArgumentError(absl::StrCat("a value of type ", type_.ToString(),
                                                 " does not convert to ", type.ToString(),
                                                 WhyNotConvertible(type_, type)));
}

bool AnyValue::operator==(const AnyValue& other) const {
  if (type_ == other.type_ && bytes_ == other.bytes_) return true;
  const std::optional<WideNumber> left = Widen(*this);
  const std::optional<WideNumber> right = Widen(other);
  const auto exact = []<class T>(const T& number) {
    using Exact = long double;  // NOLINT(google-runtime-float): it holds any 64-bit integer.
    if constexpr (Complex<T>) {
      return std::complex<Exact>(number);
    } else {
      return std::complex(static_cast<Exact>(number));
    }
  };
  return left && right && std::visit(exact, *left) == std::visit(exact, *right);
}

std::string AnyValue::ToString() const {
  if (type_.is_string()) return std::string(bytes());
  if (type_ == kElementType<bool>) return bytes()[0] != 0 ? "true" : "false";
  std::optional<std::string> text;
  WithNumberType(type_.kind, [&]<class T>(T /*zero*/) {
    if (type_ != kElementType<T>) return;
    const auto number = internal::LoadBytes<T>(data());
    if constexpr (Complex<T>) {
      text = fmt::format("{}{:+}i", number.real(), number.imag());
    } else {
      text = fmt::format("{}", +number);
    }
  });
  return text ? *text : internal::HexBytes(data(), bytes_.size());
}

}  // namespace garray
