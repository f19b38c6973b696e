#include "garray/algorithms/internal/flags.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

absl::Status Flags::Read(absl::string_view operation, const Operand& mask, int64_t first,
                         int64_t count) {
  GARRAY_RETURN_IF_ERROR(bytes_.Allocate(mask.team(), operation, count * mask.element_bytes()));
  std::byte* const data = bytes_.data();
  GARRAY_RETURN_IF_ERROR(Confirm(mask, MoveStretch(mask, first, count, data, Access::Kind::kGet)));
  WithSize(mask.element_bytes(), [&](auto size) {
    for (int64_t i = 0; i < count; ++i) {
      std::byte any = {};
      for (int64_t k = 0; k < size; ++k) any |= data[(i * size) + k];
      data[i] = any;
    }
  });
  count_ = count - std::count(data, data + count, std::byte{0});
  return absl::OkStatus();
}

}  // namespace garray::internal
