#include "benchmarks/baselines.h"

#include <ga.h>
#include <mpi.h>

#include <cstdint>
#include <cstring>
#include <vector>

namespace garray::bench {

GaArray::GaArray(int type, std::vector<int64_t> shape) {
  char name[] = "baseline";
  handle_ = NGA_Create64(type, static_cast<int>(shape.size()), shape.data(), name, nullptr);
  GA_Zero(handle_);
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
  constexpr int kElementBytes = 8;
  const MPI_Aint bytes = elements_per_rank * kElementBytes;
  const auto allocate = kind == Kind::kShared ? MPI_Win_allocate_shared : MPI_Win_allocate;
  allocate(bytes, kElementBytes, MPI_INFO_NULL, comm, static_cast<void*>(&own_block_), &window_);
  std::memset(own_block_, 0, bytes);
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
