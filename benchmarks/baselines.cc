#include "benchmarks/baselines.h"

#include <ga.h>
#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "benchmarks/huge_pages.h"

namespace garray::bench {
namespace {

constexpr int kElementBytes = 8;

}  // namespace

GaArray::GaArray(int type, std::vector<int64_t> shape) {
  char name[] = "baseline";
  handle_ = NGA_Create64(type, static_cast<int>(shape.size()), shape.data(), name, nullptr);
  GA_Zero(handle_);
  std::vector<int64_t> first(shape.size());
  std::vector<int64_t> last(shape.size());
  NGA_Distribution64(handle_, GA_Nodeid(), first.data(), last.data());
  int64_t bytes = kElementBytes;
  for (size_t d = 0; d < shape.size(); ++d) bytes *= last[d] - first[d] + 1;
  MoveToHugePages(Locate(first).address, bytes);
  GA_Sync();
}

GaArray::~GaArray() { GA_Destroy(handle_); }

GaArray::Place GaArray::Locate(std::vector<int64_t> index) const {
  void* address = nullptr;
  int64_t strides[GA_MAX_DIM] = {};
  NGA_Access64(handle_, index.data(), index.data(), static_cast<void*>(&address), strides);
  NGA_Release_update64(handle_, index.data(), index.data());  // The block never moves.
  return {address, strides[0]};
}

MpiWindow::MpiWindow(MPI_Comm comm, int64_t elements_per_rank, Kind kind)
    : comm_(comm), fenced_(kind == Kind::kFenced) {
  const MPI_Aint bytes = elements_per_rank * kElementBytes;
  const auto allocate = kind == Kind::kShared ? MPI_Win_allocate_shared : MPI_Win_allocate;
  allocate(bytes, kElementBytes, MPI_INFO_NULL, comm, static_cast<void*>(&own_block_), &window_);
  std::memset(own_block_, 0, bytes);
  MPI_Barrier(comm);  // A huge page may hold the ends of two ranks' blocks.
  MoveToHugePages(own_block_, bytes);
  if (!fenced_) MPI_Win_lock_all(MPI_MODE_NOCHECK, window_);
  Sync();
}

MpiWindow::~MpiWindow() {
  if (fenced_) {
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window_);
  } else {
    MPI_Win_unlock_all(window_);
  }
  MPI_Win_free(&window_);
}

void* MpiWindow::BlockOf(int rank) const {
  MPI_Aint bytes = 0;
  int unit = 0;
  void* block = nullptr;
  MPI_Win_shared_query(window_, rank, &bytes, &unit, static_cast<void*>(&block));
  return block;
}

void MpiWindow::Sync() const {
  if (fenced_) {
    MPI_Win_fence(0, window_);
    return;
  }
  MPI_Win_sync(window_);
  MPI_Barrier(comm_);
  MPI_Win_sync(window_);
}

}  // namespace garray::bench
