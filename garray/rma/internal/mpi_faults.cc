#include "garray/rma/internal/mpi_faults.h"

#include <mpi.h>

#include <cstdint>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/log.h"
#include "garray/base/op.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/mpi_types.h"
#include "garray/team/internal/open_mpi.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {
namespace {

bool MisordersUnsigned(ElementType type) {
  if (!type.is_unsigned()) return false;
  const uint64_t all_ones = ~uint64_t{0};
  uint64_t larger = 0;
  MPI_Reduce_local(&all_ones, &larger, 1, ToMpi(type, Op::kMax).unit, MPI_MAX);
  return larger == 0;
}

// Open MPI makes its UCX workers for a single thread unless it runs with MPI_THREAD_MULTIPLE
// (open-mpi/ompi 12577 and 13347).
void WarnOfUcxThreads(const TeamState& team) {
  int provided = 0;
  MPI_Query_thread(&provided);
  if (provided == MPI_THREAD_MULTIPLE) return;
  if (!team.options().threads && !team.options().progress_thread) return;
  if (static constinit bool warned = false; team.rank() != 0 || std::exchange(warned, true)) return;
  LogWarning(
      "Open MPI's ucx component, to version 5.0.9 at least, is unsafe from a second thread under "
      "MPI_THREAD_SERIALIZED: start MPI with MPI_THREAD_MULTIPLE, and use TeamFromCommunicator");
}

}  // namespace

MpiFaults MpiFaults::Of(const TeamState& team, MPI_Win window, ElementType type) {
  const bool ucx = UsesComponent(window, "ucx");
  if (ucx) WarnOfUcxThreads(team);
  // It hands any width to UCX, which has atomics of 32 and 64 bits only (osc_ucx_comm.c).
  const bool old_ucx = ucx && kOpenMpiVersion < 5;
  // A rank alone on its host swaps its own element under a lock, which the network card that swaps
  // for the others ignores (osc_rdma_accumulate.c).
  const bool lone_owner = UsesComponent(window, "rdma") && team.topology().has_lone_rank;
  return {.pt2pt = UsesComponent(window, "pt2pt"),
          .requests_with_gaps = kOpenMpiVersion == 0,
          .compare_and_swap = (old_ucx && type.size < 4) || lone_owner,
          .swap_fetches_new_value = old_ucx,
          .unsigned_order = MisordersUnsigned(type)};
}

absl::Status MpiFaults::Check(ElementType type, const Access& access) const {
  if (unsigned_order && (access.op == Op::kMin || access.op == Op::kMax)) {
    return absl::UnimplementedError(
        absl::StrCat("this MPI compares ", type.ToString(), " as signed, so \"", OpName(access.op),
                     "\" would be wrong across nodes: use a signed type"));
  }
  const bool swaps = access.kind == Access::Kind::kGetAccumulate && access.values != nullptr &&
                     access.op == Op::kReplace;
  if (swaps && swap_fetches_new_value && type.size % 4 != 0) {
    return absl::UnimplementedError(absl::StrCat(
        "Open MPI 4's ucx component may fetch the new value when it replaces ", type.ToString(),
        " elements: use a type whose size is a multiple of 4 bytes, or pass mpirun `--mca osc "
        "sm,pt2pt`"));
  }
  return absl::OkStatus();
}

}  // namespace garray::internal
