// The group `linear`: dense and sparse products, and conjugate gradients. docs/speed.md defines the
// workloads.
#include <mpi.h>

#include <string_view>

#include "absl/status/status.h"
#include "benchmarks/harness.h"
#include "benchmarks/linear/workloads.h"
#include "garray/garray.h"

int main(int argc, char** argv) {
  namespace bench = garray::bench;
  const std::string_view only = argc > 1 ? argv[1] : "";
  const auto wanted = [&](std::string_view name) { return name.starts_with(only); };
  const auto group = [&](const bench::Job& job) {
    if (wanted("multiply")) GARRAY_RETURN_IF_ERROR(bench::MeasureDenseProduct(job));
    if (wanted("spmv")) GARRAY_RETURN_IF_ERROR(bench::MeasureSparseProducts(job));
    if (wanted("cg40")) GARRAY_RETURN_IF_ERROR(bench::MeasureConjugateGradients(job, 40));
    if (wanted("cg200")) GARRAY_RETURN_IF_ERROR(bench::MeasureConjugateGradients(job, 200));
    return absl::OkStatus();
  };
  // No baseline here needs a window, so garray is served. MPI has no threads, which suits the
  // others.
  return bench::RunGroup(argc, argv, group, MPI_THREAD_SINGLE, garray::Transport::kServed);
}
