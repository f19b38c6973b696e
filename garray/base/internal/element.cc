#include "garray/base/internal/element.h"

#include <array>
#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "garray/base/op.h"

std::string garray::ElementType::ToString() const {
  static constexpr std::array kNames = {"int8",   "int16",  "int32",          "int64",
                                        "uint8",  "uint16", "uint32",         "uint64",
                                        "float",  "double", "complex<float>", "complex<double>",
                                        "opaque", "bool",   "string"};
  if (kind == ElementKind::kOpaque) return absl::StrCat("opaque ", size, "-byte");
  const auto index = static_cast<size_t>(kind);
  return index < kNames.size() ? kNames[index] : "unknown";
}

namespace garray::internal {

const char* OpName(Op op) {
  static constexpr std::array kNames = {"sum", "product", "min", "max",
                                        "and", "or",      "xor", "replace"};
  const auto index = static_cast<size_t>(op);
  return index < kNames.size() ? kNames[index] : "unknown";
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
