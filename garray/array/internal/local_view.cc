#include "garray/array/local_view.h"

#include <cstdint>

#include "absl/strings/str_cat.h"
#include "garray/base/internal/log.h"

namespace garray::internal {

void RefuseLocalIndex(int64_t index, int64_t size) {
  Fatal(absl::StrCat("local index ", index, " is outside this rank's block of ", size,
                     " elements: Local() counts from 0 on each rank, and takes no global index or "
                     "vertex number; for a pointer, use data()"));
}

}  // namespace garray::internal
