#include "garray/base/internal/element.h"

#include <array>
#include <cstddef>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "garray/base/op.h"

std::string garray::ElementType::ToString() const {
  return kind == ElementKind::kOpaque ? absl::StrCat("opaque ", size, "-byte")
                                      : internal::KindName(kind);
}

namespace garray::internal {

const char* KindName(ElementKind kind) {
  static constexpr std::array kNames = {"int8",   "int16",  "int32",          "int64",
                                        "uint8",  "uint16", "uint32",         "uint64",
                                        "float",  "double", "complex<float>", "complex<double>",
                                        "opaque", "bool",   "string"};
  const auto index = static_cast<size_t>(kind);
  return index < kNames.size() ? kNames[index] : "unknown";
}

const char* OpName(Op op) {
  static constexpr std::array kNames = {"sum", "product", "min", "max",
                                        "and", "or",      "xor", "replace"};
  const auto index = static_cast<size_t>(op);
  return index < kNames.size() ? kNames[index] : "unknown";
}

absl::Status CheckFixedSize(ElementType type) {
  bool known = type == kElementType<bool> || (type.kind == ElementKind::kOpaque && type.size > 0 &&
                                              std::in_range<int>(type.size));
  WithNumberType(type.kind, [&]<class T>(T /*zero*/) { known = type == kElementType<T>; });
  if (known) return absl::OkStatus();
  return absl::InvalidArgumentError(
      type.is_string()
          ? "only a map holds strings"
          : absl::StrCat("no ", type.ToString(), " element has ", type.size, " bytes"));
}

absl::Status CheckSameType(ElementType holds, const char* what, ElementType given) {
  if (holds == given) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the type of ", what, " is ", given.ToString(),
                                                 ", but it holds ", holds.ToString()));
}

absl::Status CheckOp(ElementType type, Op op) {
  if (type.Has(op)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(type.ToString(), " elements have no operation \"", OpName(op), "\""));
}

absl::Status CheckReduction(ElementType type, Op op) {
  return op == Op::kReplace ? absl::InvalidArgumentError("\"replace\" is not a reduction")
                            : CheckOp(type, op);
}

std::string HexBytes(const void* bytes, size_t size) {
  return absl::BytesToHexString({static_cast<const char*>(bytes), size});
}

}  // namespace garray::internal
