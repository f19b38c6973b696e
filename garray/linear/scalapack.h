// Hands a block-cyclic array to ScaLAPACK in place. docs/matrices.md is the manual.
//
// A block is row-major, and ScaLAPACK is column-major. So it sees the transpose: an array of shape
// {m, n} on a grid {p, q} is its n x m matrix on q x p processes, numbered by columns.
#ifndef GARRAY_LINEAR_SCALAPACK_H_
#define GARRAY_LINEAR_SCALAPACK_H_

#include <mpi.h>

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/array/array.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/mpi_interop.h"
#include "garray/team/team.h"

// The BLACS come with ScaLAPACK, and have no header. Under these names they cannot clash with a
// program's own declarations.
namespace garray::internal::blacs {
int HandleOf(MPI_Comm comm) asm("Csys2blacs_handle");
void FreeHandle(int handle) asm("Cfree_blacs_system_handle");
void MakeGrid(int* context, const char* order, int rows, int columns) asm("Cblacs_gridinit");
void FreeGrid(int context) asm("Cblacs_gridexit");
}  // namespace garray::internal::blacs

namespace garray {

// ScaLAPACK's nine integers. They go with the pointer Local().data().
using ScalapackDescriptor = std::array<int, 9>;

namespace internal {

// With a `grid`, the array must lie on that.
absl::StatusOr<ScalapackDescriptor> DescribeBlocks(const ArrayCore& array, int context,
                                                   const Index<2>* grid = nullptr);
// Collective.
absl::Status AgreeOnScalapackGrid(const Team& team, const Index<2>& grid);

}  // namespace internal

// The descriptor of a matrix for a BLACS `context` of your own, which has the grid described above.
// Not collective. Returns InvalidArgument unless the distribution is block-cyclic or gives the same
// blocks as one, and OutOfRange if an extent or the size of a block does not fit an int.
inline absl::StatusOr<ScalapackDescriptor> DescribeForScalapack(const AnyArray& array,
                                                                int context) {
  return internal::DescribeBlocks(*internal::AnyArrayAccess::CoreOf(array), context);
}

// A BLACS context for the arrays of a team that lie on one grid. A program that uses this class
// links ScaLAPACK itself.
//
//   const garray::Index<2> shape = a.distribution().grid();
//   GARRAY_ASSIGN_OR_RETURN(auto grid, garray::ScalapackGrid::Create(team, shape));
//   GARRAY_ASSIGN_OR_RETURN(auto descriptor, grid.Describe(a));
//
// ScaLAPACK's calls are the program's own MPI calls, and its loads and stores are local ones. So
// sync before and after them. Copies share the context. All ranks destroy theirs before MPI ends.
class ScalapackGrid {
 public:
  // Collective. `grid` is as in Distribution, and may have fewer ranks than the team.
  static absl::StatusOr<ScalapackGrid> Create(const Team& team, const Index<2>& grid) {
    GARRAY_RETURN_IF_ERROR(internal::AgreeOnScalapackGrid(team, grid));
    GARRAY_ASSIGN_OR_RETURN(MPI_Comm comm, NewCommunicator(team));
    const internal::BlockingLock lock(internal::StateOf(team));
    const int handle = internal::blacs::HandleOf(comm);
    int context = handle;
    internal::blacs::MakeGrid(&context, "C", static_cast<int>(grid[1]), static_cast<int>(grid[0]));
    internal::blacs::FreeHandle(handle);
    MPI_Comm_free(&comm);
    return ScalapackGrid(grid, context);
  }

  int context() const { return *context_; }
  // Whether this rank is on the grid. The others make no call of ScaLAPACK.
  bool includes_this_rank() const { return *context_ >= 0; }

  // DescribeForScalapack, which also returns InvalidArgument for an array on another grid.
  template <class T>
  absl::StatusOr<ScalapackDescriptor> Describe(const Array<T, 2>& array) const {
    return internal::DescribeBlocks(*internal::ArrayAccess::CoreOf(array), context(), &grid_);
  }
  absl::StatusOr<ScalapackDescriptor> Describe(const AnyArray& array) const {
    return internal::DescribeBlocks(*internal::AnyArrayAccess::CoreOf(array), context(), &grid_);
  }

 private:
  ScalapackGrid(const Index<2>& grid, int context)
      : grid_(grid), context_(new int(context), [](const int* owned) {
          const std::unique_ptr<const int> last(owned);
          const MpiLock lock;
          if (*last >= 0) internal::blacs::FreeGrid(*last);
        }) {}

  Index<2> grid_;
  std::shared_ptr<const int> context_;
};

}  // namespace garray

#endif  // GARRAY_LINEAR_SCALAPACK_H_
