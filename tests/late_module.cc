// The module that late_load.c loads. Its short bitwise atomics need Open MPI 5's settings.
#include <mpi.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/array/array.h"
#include "garray/mpi_interop.h"

namespace garray {
namespace {

absl::Status SetBits() {
  GARRAY_ASSIGN_OR_RETURN(const Team team, TeamFromCommunicator(MPI_COMM_WORLD));
  GARRAY_ASSIGN_OR_RETURN(auto words, Array<uint64_t>::Create(team, team.size()));
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < team.size(); ++i) words.Accumulate(i, uint64_t{1} << team.rank(), Op::kOr);
  }
  GARRAY_RETURN_IF_ERROR(team.Sync());
  const uint64_t bits = words.Get(team.rank());
  const bool right = bits == (uint64_t{1} << team.size()) - 1;
  return team.Agree(right ? absl::OkStatus() : absl::DataLossError(absl::StrCat("bits ", bits)));
}

}  // namespace
}  // namespace garray

extern "C" int UseAtomics() {
  const absl::Status status = garray::SetBits();
  if (!status.ok()) std::cerr << absl::StrCat("failed: ", status.message(), "\n");
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
