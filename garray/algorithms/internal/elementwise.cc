#include "garray/algorithms/elementwise.h"

#include <cstdint>

#include "absl/status/status.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"

namespace garray::internal {

absl::Status AddScaled(const Call& call, const void* alpha, const Operand& x, const Operand& y) {
  constexpr int64_t kShortestRun = 8;  // A shorter one is not worth a call.
  const ElementType type = y.core->type();
  const Combiner add_run(type, Op::kSum, alpha);
  return RunPass(call, {y, x}, [&](const Sheet& sheet) {
    const Row& first = sheet.first;
    if (first.dense(2) && first.count >= kShortestRun && first.data[0] != first.data[1]) {
      return sheet.ForEachRow(
          [&](const Row& row) { add_run(row.data[0], row.data[1], row.count); });
    }
    WithNumberType(type.kind, [&]<class T>(T /*zero*/) {
      sheet.ForEachRow([factor = LoadBytes<T>(alpha)](const Row& row) {
        row.ForEach<T, const T>([&](int64_t /*i*/, T& element, T addend) {
          element = Combine<Op::kSum>(element, Combine<Op::kProduct>(factor, addend));
        });
      });
    });
  });
}

}  // namespace garray::internal
