// The parts of the group `linear`. Each is collective.
#ifndef BENCHMARKS_LINEAR_WORKLOADS_H_
#define BENCHMARKS_LINEAR_WORKLOADS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "benchmarks/harness.h"

namespace garray::bench {

absl::Status MeasureDenseProduct(const Job& job);
absl::Status MeasureSparseProducts(const Job& job);
absl::Status MeasureConjugateGradients(const Job& job, int64_t side);

}  // namespace garray::bench

#endif  // BENCHMARKS_LINEAR_WORKLOADS_H_
