// Owners of the memory that the baselines work on. Making and destroying one is collective, and the
// memory starts as zeros, in huge pages.
#ifndef GARRAY_BENCHMARKS_BASELINES_H_
#define GARRAY_BENCHMARKS_BASELINES_H_

#include <mpi.h>

#include <cstdint>
#include <vector>

namespace garray::bench {

// An array of Global Arrays, in its default distribution.
class GaArray {
 public:
  // `type` is one of its own, of 8 bytes, such as C_DBL.
  GaArray(int type, std::vector<int64_t> shape);
  GaArray(const GaArray&) = delete;
  GaArray& operator=(const GaArray&) = delete;
  ~GaArray();

  int handle() const { return handle_; }

  struct Place {
    void* address;
    int64_t row_stride;  // In elements, in two dimensions.
  };
  // Where an element that this rank owns lies.
  Place Locate(std::vector<int64_t> index) const;

 private:
  int handle_;
};

// An MPI window of 8-byte elements, open to one-sided calls for as long as it lives.
class MpiWindow {
 public:
  // A fenced window is synchronized by MPI_Win_fence, and the others by flushes.
  enum class Kind { kPlain, kShared, kFenced };

  MpiWindow(MPI_Comm comm, int64_t elements_per_rank, Kind kind);
  MpiWindow(const MpiWindow&) = delete;
  MpiWindow& operator=(const MpiWindow&) = delete;
  ~MpiWindow();

  MPI_Win handle() const { return window_; }
  void* own_block() const { return own_block_; }
  // Of a shared window only.
  void* BlockOf(int rank) const;

  // Collective. Makes every rank's stores and flushed operations visible to all.
  void Sync() const;

 private:
  MPI_Comm comm_;
  bool fenced_;
  MPI_Win window_ = MPI_WIN_NULL;
  void* own_block_ = nullptr;
};

}  // namespace garray::bench

#endif  // GARRAY_BENCHMARKS_BASELINES_H_
