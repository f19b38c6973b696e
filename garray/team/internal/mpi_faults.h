// What particular MPIs get wrong, and garray's way round each fault. No other code asks which MPI
// it runs on. A fault's public report is named where there is one.
#ifndef GARRAY_TEAM_INTERNAL_MPI_FAULTS_H_
#define GARRAY_TEAM_INTERNAL_MPI_FAULTS_H_

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"

namespace garray::internal {

class TeamState;

// The MPI library that is linked, in one line. MPI need not have started.
std::string MpiVersion();

// Returns FailedPrecondition if garray was built for another MPI and is linked with Open MPI, which
// would take its handles for pointers. The other way round does not link.
absl::Status CheckLinkedMpi();

// Starts MPI so that it can make windows over TCP, which Debian's settings of Open MPI 4 forbid.
// The user's own choice of `osc` components stays, and so do the installation's other exclusions.
// For a team that is `served` across nodes it asks instead for a level that allows a standby
// thread.
void StartMpi(int& argc, char**& argv, bool pretend_nodes, bool served);
// The `osc` setting that it uses in place of the `installed` one, if that must change.
std::optional<std::string> AmendOneSidedSetting(absl::string_view installed, bool pretend_nodes);

// What to tell a user whose MPI gets one-sided calls wrong.
absl::string_view WrongResultsAdvice();

// The most that one MPI call carries: counts are int, and Open MPI aborts on huge accumulates.
// Tests shrink it.
inline int64_t max_message_bytes = int64_t{16} << 20;

// When a process flushes: MPI's memory grows with unflushed operations, and MPICH asserts past
// 200,000 of them.
inline constexpr int64_t kMostUnflushedOperations = 1024;
inline constexpr int64_t kMostUnflushedBytes = int64_t{64} << 20;

// An MPI has a fixed stock of contexts, one for each communicator and window, and some crash when
// it runs out. This returns ResourceExhausted before that.
absl::Status CheckContextStock();
void CountContexts(int change);

// Receives the message that a probe has `found`, into no memory, so that its sender can go on.
void Discard(const MPI_Status& found, MPI_Comm comm);

// Lets MPI serve other ranks' operations. This process is `rank` of the `size` in `comm`. It and
// all that follows need the MpiLock.
void MakeProgress(MPI_Comm comm, int rank, int size);

// An element as so many of one predefined type, with which MPIs get `op` right.
struct MpiElement {
  MPI_Datatype unit;
  int64_t unit_bytes;
};
MpiElement ToMpi(ElementType type, Op op);

// Collective. Makes a window of `bytes` at `base`, or returns why this MPI makes no safe one, with
// the remedy. A failure may be this rank's alone. The caller frees `window` unless it is null.
absl::Status CreateWindow(const TeamState& team, void* base, int64_t bytes, MPI_Win& window);

// What a window cannot be trusted with, for one type of element. It is the same on every rank.
struct WindowFaults {
  static WindowFaults Of(const TeamState& team, MPI_Win window, ElementType type);

  // Returns Unimplemented, with the remedy, for an atomic `op` that garray has no way to get right.
  absl::Status Check(ElementType type, Op op, bool writes_and_fetches) const;

  // Open MPI 4's pt2pt packs operations into fragments, and may apply a fragment before an earlier
  // one (`--mca osc_pt2pt_receive_count 1` hides it). A datatype that outgrows one is late too.
  bool fragment_order = false;
  static constexpr int64_t kFragmentBytes = 8000;  // Under the default of osc_pt2pt_buffer_size.
  static constexpr int64_t kOperationBytes = 128;  // Over any header, with a vector type.
  // Any other MPI may assume that the atomics in flight to an element are of one kind (the default
  // of the info key accumulate_ops), and so run one in the network card and another in software.
  bool mixed_atomics = false;
  // pt2pt: a local flush of one target hangs if another has a long message queued.
  bool local_flush_of_one = false;
  // pt2pt never frees the datatype that describes a get's buffer (open-mpi/ompi 8364).
  bool gets_with_gaps_leak = false;
  // Open MPI's ucx gets indexed accumulates wrong (open-mpi/ompi 14175 and 14181). Only pt2pt is
  // known to be right: there they take the same code as vectors (osc_base_obj_convert.c).
  bool indexed_accumulates = false;
  // MPICH: MPI_Rput and MPI_Rget with a vector type complete early, misread or crash (mpich 7890).
  bool requests_with_gaps = false;
  // Open MPI: MPI_Get_accumulate with a derived type writes no result, or corrupts the heap.
  static constexpr bool kFetchesWithGaps = true;
  // Open MPI 4's ucx: MPI_Fetch_and_op is right for 32- and 64-bit integers only.
  bool fetch_and_op = false;
  // Open MPI's ucx and rdma: MPI_Compare_and_swap stores nothing, or is not atomic.
  bool compare_and_swap = false;
  // Open MPI 4's ucx: a swap by MPI_Get_accumulate may fetch the new value (open-mpi/ompi 14173).
  bool swap_fetches_new_value = false;
  // MPICH: MPI_MIN and MPI_MAX compare unsigned integers as signed.
  bool unsigned_order = false;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_MPI_FAULTS_H_
