#include "garray/team/internal/mpi_util.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/team/internal/open_mpi.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

// MPICH asserts at 2046 live windows; Open MPI numbers its contexts in 16 bits.
#ifdef OPEN_MPI
constexpr int kMaxContexts = 30000;
#else
constexpr int kMaxContexts = 1900;
#endif

constinit std::atomic<int> contexts = 0;

}  // namespace

bool Test(MPI_Request& request, MPI_Status* status) {
  const MpiLock lock;
  int done = 0;
  MPI_Status unwanted;  // Without one, SimGrid never finds a null request done.
  MPI_Test(&request, &done, status == MPI_STATUS_IGNORE ? &unwanted : status);
  return done != 0;
}

void Await(MPI_Request& request, MPI_Status* status) {
  WaitForTransfer([&] { return Test(request, status); });
}

void Discard(const MPI_Status& found, MPI_Comm comm) {
  const MpiLock lock;
  // Within a host, Open MPI 4 overruns a contiguous buffer that is too short, so it gets one with a
  // gap. MPICH would want memory to unpack into that.
  std::array<std::byte, 3> first = {};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, kOpenMpiVersion == 0 ? 1 : 2, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);  // It fails as truncated.
  MPI_Recv(first.data(), 1, type, found.MPI_SOURCE, found.MPI_TAG, comm, MPI_STATUS_IGNORE);
  MPI_Type_free(&type);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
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

absl::Status BroadcastStatus(const absl::Status& status, int root, MPI_Comm comm) {
  const MpiLock lock;
  int code = status.raw_code();
  MPI_Bcast(&code, 1, MPI_INT, root, comm);
  return {static_cast<absl::StatusCode>(code),
          BroadcastText(std::string(status.message()), root, comm)};
}

std::string MpiErrorText(int code) {
  const MpiLock lock;
  std::array<char, MPI_MAX_ERROR_STRING> text = {};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return text.data();
}

std::string MpiVersion() {
  const MpiLock lock;
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text = {};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string line = text.data();
  line.resize(std::min(line.size(), line.find_first_of(",\n")));
  std::ranges::replace(line, '\t', ' ');
  return line;
}

Datatype Datatype::Bytes(int64_t count) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(count), MPI_BYTE, &type);
  return Datatype(type);
}

Datatype Datatype::Indexed(std::span<const MPI_Aint> displacements, int run, MPI_Datatype base) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed_block(static_cast<int>(displacements.size()), run, displacements.data(),
                                 base, &type);
  return Datatype(type);
}

Datatype Datatype::Vector(int rows, int run, int64_t stride_bytes, MPI_Datatype base) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_hvector(rows, run, stride_bytes, base, &type);
  return Datatype(type);
}

absl::Status CheckContextStock() {
  if (contexts.load() < kMaxContexts) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("this MPI holds no more than ", kMaxContexts,
                   " teams and multi-node arrays at once: free some, or merge small arrays"));
}

void CountContexts(int change) { contexts += change; }

}  // namespace garray::internal
