#ifndef GARRAY_CHECK_INTERNAL_USE_H_
#define GARRAY_CHECK_INTERNAL_USE_H_

#include <array>
#include <cstdint>
#include <string>

#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

// For Watch::Release and Acquire: stands for several keys of an object on one owner.
inline constexpr int64_t kManyKeys = -1;

// What an access does to an element, as far as races go: the table of docs/memory-model.md.
class Use {
 public:
  // An atomic update is kUpdate plus its Op.
  enum Code : uint8_t { kPut, kGet, kLoad, kCompareExchange, kUpdate, kCodes = kUpdate + 8 };

  explicit Use(int code) : code_(code) {}
  static Use Of(const Access& access) {
    if (!access.atomic()) return Use(access.kind == Access::Kind::kPut ? kPut : kGet);
    return Use(access.values == nullptr ? kLoad : kUpdate + static_cast<int>(access.op));
  }

  int code() const { return code_; }
  bool atomic() const { return code_ >= kLoad; }
  bool writes() const { return code_ != kGet && code_ != kLoad; }

  bool ConflictsWith(Use other) const {
    if (atomic() && other.atomic()) return writes() && other.writes() && code_ != other.code_;
    return writes() || other.writes();
  }

  // `codes` has a bit for each use.
  static bool AnyConflict(int64_t codes) {
    for (int a = 0; a < kCodes; ++a) {
      for (int b = a; b < kCodes && (codes >> a & 1) != 0; ++b) {
        if ((codes >> b & 1) != 0 && Use(a).ConflictsWith(Use(b))) return true;
      }
    }
    return false;
  }

  std::string Name() const {
    static constexpr std::array kNames = {"put", "get", "atomic load", "compare-exchange"};
    if (code_ < kUpdate) return kNames[code_];
    return std::string("atomic ") + OpName(static_cast<Op>(code_ - kUpdate));
  }

 private:
  int code_;
};

}  // namespace garray::internal

#endif  // GARRAY_CHECK_INTERNAL_USE_H_
