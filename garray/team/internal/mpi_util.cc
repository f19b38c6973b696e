#include "garray/team/internal/mpi_util.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

int RankIn(MPI_Comm comm) {
  const MpiLock lock;
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int SizeOf(MPI_Comm comm) {
  const MpiLock lock;
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

bool Test(MPI_Request& request, MPI_Status* status) {
  const MpiLock lock;
  int done = 0;
  MPI_Status unwanted;  // Without one, SimGrid never finds a null request done.
  MPI_Test(&request, &done, status == MPI_STATUS_IGNORE ? &unwanted : status);
  return done != 0;
}

void Await(MPI_Request& request) {
  WaitForTransfer([&] { return Test(request); });
}

void Barrier(MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  {
    const MpiLock lock;
    MPI_Ibarrier(comm, &request);
  }
  Await(request);
}

std::vector<int> TranslateRanks(MPI_Comm comm, MPI_Comm other) {
  const MpiLock lock;
  MPI_Group from = MPI_GROUP_NULL;
  MPI_Group to = MPI_GROUP_NULL;
  const int size = SizeOf(comm);
  MPI_Comm_group(comm, &from);
  MPI_Comm_group(other, &to);
  std::vector<int> ranks(size);
  std::vector<int> translated(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  MPI_Group_translate_ranks(from, size, ranks.data(), to, translated.data());
  MPI_Group_free(&from);
  MPI_Group_free(&to);
  return translated;
}

std::string BroadcastText(std::string text, int root, MPI_Comm comm) {
  constexpr size_t kLongest = size_t{1} << 20;
  const MpiLock lock;
  auto length = static_cast<int>(std::min(text.size(), kLongest));
  MPI_Bcast(&length, 1, MPI_INT, root, comm);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, comm);
  return text;
}

std::string MpiErrorText(int code) {
  const MpiLock lock;
  std::array<char, MPI_MAX_ERROR_STRING> text = {};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return text.data();
}

void AbortJob() {
  const MpiLock lock;
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started != 0 && ended == 0) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace garray::internal
