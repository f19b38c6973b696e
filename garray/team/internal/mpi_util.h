// Small pieces that the packages which call MPI share. The functions take the MpiLock.
#ifndef GARRAY_TEAM_INTERNAL_MPI_UTIL_H_
#define GARRAY_TEAM_INTERNAL_MPI_UTIL_H_

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "garray/team/internal/mpi_faults.h"

namespace garray::internal {

int RankIn(MPI_Comm comm);
int SizeOf(MPI_Comm comm);

// Waits for a `request` that all sides have begun. See WaitForTransfer.
void Await(MPI_Request& request);
bool Test(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE);
// Collective. It answers requests until all ranks are here, which they are sure to come to.
void Barrier(MPI_Comm comm);

// The ranks that the processes of `comm` have in `other`; MPI_UNDEFINED for an outsider.
std::vector<int> TranslateRanks(MPI_Comm comm, MPI_Comm other);

// Collective: the text that `root` passes.
std::string BroadcastText(std::string text, int root, MPI_Comm comm);

std::string MpiErrorText(int code);

// Ends all processes with a failure, and raises no signal in this one. MPI need not be running.
[[noreturn]] void AbortJob();

// Calls `send(first, count)` for consecutive chunks of `total` items that each fit a message.
template <class Send>
void ForEachChunk(int64_t total, int64_t item_bytes, Send send) {
  const int64_t most = total * item_bytes <= max_message_bytes
                           ? total
                           : std::max<int64_t>(1, max_message_bytes / item_bytes);
  for (int64_t first = 0; first < total; first += most) {
    send(first, static_cast<int>(std::min(most, total - first)));
  }
}

// A committed derived datatype. MPI keeps it for as long as an operation uses it. The MpiLock is
// held throughout its life.
class Datatype {
 public:
  // `create` is one of MPI's constructors, and `arguments` all of its own but the last.
  template <class Create, class... Arguments>
  explicit Datatype(Create create, Arguments... arguments) {
    create(arguments..., &type_);
    MPI_Type_commit(&type_);
  }
  Datatype(const Datatype&) = delete;
  Datatype& operator=(const Datatype&) = delete;
  ~Datatype() { MPI_Type_free(&type_); }

  MPI_Datatype get() const { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_MPI_UTIL_H_
