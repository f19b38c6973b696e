! garray for Fortran. docs/fortran.md is its manual.
!
! Indices start at 1, the first varies fastest, and bounds are inclusive. Arguments of type(*) are
! checked as the call runs: an index, a shape or a count is an integer of any kind, with an element
! for each dimension; a value is a number that converts to the array's type; a flag is a logical;
! and a buffer is a scalar, an array or a section of the array's own type.
!
! `stat` gets GARRAY_OK or the code of an error. Without it, an error ends the job with its message.
module garray
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_double_complex, c_float, &
      c_float_complex, c_int, c_int32_t, c_int64_t, c_null_ptr, c_ptr
  implicit none (type, external)
  private

  public :: garray_team, garray_array, garray_request, garray_halo, garray_locks, &
      garray_error_message, garray_rank, garray_size, garray_flush, garray_team_create, &
      garray_team_split, garray_team_close, garray_sync, garray_broadcast, garray_all_reduce, &
      garray_create, garray_create_like, garray_free, garray_shape, garray_owned, garray_owner, &
      garray_get, garray_put, garray_accumulate, garray_wait, garray_fetch_op, &
      garray_compare_exchange, garray_gather, garray_scatter, garray_halo_create, &
      garray_halo_update, garray_halo_start, garray_halo_wait, garray_locks_create, garray_lock, &
      garray_unlock, garray_section, garray_fill, garray_copy, garray_transpose, garray_scale, &
      garray_axpy, garray_sum, garray_dot, garray_norm2, garray_min, garray_max, garray_scan, &
      garray_pack, garray_unpack, garray_sort, garray_multiply, garray_describe_for_scalapack, &
      garray_local, garray_destroy

  ! The values are those of the C API.
  integer(c_int), parameter, public :: GARRAY_OK = 0, GARRAY_UNKNOWN = 2, &
      GARRAY_INVALID_ARGUMENT = 3, GARRAY_NOT_FOUND = 5, GARRAY_RESOURCE_EXHAUSTED = 8, &
      GARRAY_FAILED_PRECONDITION = 9, GARRAY_ABORTED = 10, GARRAY_OUT_OF_RANGE = 11, &
      GARRAY_UNIMPLEMENTED = 12, GARRAY_INTERNAL = 13
  integer(c_int), parameter, public :: GARRAY_INT32 = 3, GARRAY_INT64 = 4, GARRAY_FLOAT = 9, &
      GARRAY_DOUBLE = 10, GARRAY_COMPLEX_FLOAT = 11, GARRAY_COMPLEX_DOUBLE = 12
  integer(c_int), parameter, public :: GARRAY_OP_SUM = 0, GARRAY_OP_PRODUCT = 1, &
      GARRAY_OP_MIN = 2, GARRAY_OP_MAX = 3, GARRAY_OP_AND = 4, GARRAY_OP_OR = 5, &
      GARRAY_OP_XOR = 6, GARRAY_OP_REPLACE = 7
  integer(c_int), parameter, public :: GARRAY_TRANSPORT_AUTO = 0, GARRAY_TRANSPORT_RMA = 1, &
      GARRAY_TRANSPORT_SERVED = 2

  ! Each `handle` is the C API's.
  type, bind(C) :: garray_team
    type(c_ptr) :: handle = c_null_ptr
  end type garray_team

  type, bind(C) :: garray_request
    type(c_ptr) :: handle = c_null_ptr
  end type garray_request

  type, bind(C) :: garray_halo
    type(c_ptr) :: handle = c_null_ptr
  end type garray_halo

  type, bind(C) :: garray_locks
    type(c_ptr) :: handle = c_null_ptr
  end type garray_locks

  type, bind(C) :: garray_array
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int64_t), private :: section(22) = 0
  end type garray_array

  ! ---- Teams. All but the first three are collective. ----
  interface
    ! They return -1 for a team that this rank is not in. Ranks count from 0, as in MPI.
    pure integer(c_int) function garray_rank(team) bind(C, name="garray_fortran_rank")
      import
      implicit none (type, external)
      type(garray_team), intent(in) :: team
    end function garray_rank
    pure integer(c_int) function garray_size(team) bind(C, name="garray_fortran_size")
      import
      implicit none (type, external)
      type(garray_team), intent(in) :: team
    end function garray_size

    ! Completes this rank's transfers on the team's arrays.
    subroutine garray_flush(team, stat) bind(C, name="garray_fortran_flush")
      import
      implicit none (type, external)
      type(garray_team), intent(in) :: team
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_flush

    ! `comm` is a communicator of the module mpi or mpi_f08, and stays yours.
    subroutine garray_team_create(comm, team, transport, stat) &
        bind(C, name="garray_fortran_team_create")
      import
      implicit none (type, external)
      type(*), intent(in) :: comm(..)
      type(garray_team), intent(out) :: team
      integer(c_int), intent(in), optional :: transport
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_team_create

    ! A rank whose `joins` is false gets no team.
    subroutine garray_team_split(team, color, part, key, joins, stat) &
        bind(C, name="garray_fortran_team_split")
      import
      implicit none (type, external)
      type(garray_team), intent(in) :: team
      integer(c_int), intent(in) :: color
      type(garray_team), intent(out) :: part
      integer(c_int), intent(in), optional :: key
      type(*), intent(in), optional :: joins(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_team_split

    ! Frees the team and its arrays. MPI_Finalize does so too.
    subroutine garray_team_close(team, stat) bind(C, name="garray_fortran_team_close")
      import
      implicit none (type, external)
      type(garray_team), intent(in) :: team
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_team_close

    ! Afterwards, all that any rank wrote before is visible to all.
    subroutine garray_sync(team, stat) bind(C, name="garray_fortran_sync")
      import
      implicit none (type, external)
      type(garray_team), intent(in) :: team
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_sync

    subroutine garray_broadcast(team, values, root, stat) bind(C, name="garray_fortran_broadcast")
      import
      implicit none (type, external)
      type(garray_team), intent(in) :: team
      type(*), intent(inout) :: values(..)
      integer(c_int), intent(in) :: root
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_broadcast

    ! In place. The default `op`, here and below, is GARRAY_OP_SUM.
    subroutine garray_all_reduce(team, values, op, stat) bind(C, name="garray_fortran_all_reduce")
      import
      implicit none (type, external)
      type(garray_team), intent(in) :: team
      type(*), intent(inout) :: values(..)
      integer(c_int), intent(in), optional :: op
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_all_reduce
  end interface

  ! ---- Arrays. Creating and freeing are collective. ----
  interface
    ! By default each rank has one block of zeros. `grid` has the ranks along each dimension, of
    ! which the first varies fastest. With `block`, blocks of that shape are dealt round it. With
    ! `starts`, it is cut there: the first index of each block, one dimension after another.
    ! `ghosts` and `periodic` have an element for each dimension.
    subroutine garray_create(team, type, shape, array, name, fill, grid, block, starts, ghosts, &
        periodic, stat) bind(C, name="garray_fortran_create")
      import
      implicit none (type, external)
      type(garray_team), intent(in) :: team
      integer(c_int), intent(in) :: type
      type(*), intent(in) :: shape(..)
      type(garray_array), intent(out) :: array
      character(kind=c_char, len=*), intent(in), optional :: name
      type(*), intent(in), optional :: fill(..), grid(..), block(..), starts(..), ghosts(..), &
          periodic(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_create

    ! Zeros, laid out as `other`, ghost cells and all.
    subroutine garray_create_like(other, array, type, name, stat) &
        bind(C, name="garray_fortran_create_like")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: other
      type(garray_array), intent(out) :: array
      integer(c_int), intent(in), optional :: type
      character(kind=c_char, len=*), intent(in), optional :: name
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_create_like

    ! Frees the memory now. The handle is still to be destroyed.
    subroutine garray_free(array, stat) bind(C, name="garray_fortran_free")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_free

    subroutine garray_shape(array, shape, stat) bind(C, name="garray_fortran_shape")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(inout) :: shape(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_shape

    ! The block of `rank`. If it owns nothing, `hi` is below `lo`. Not for dealt blocks.
    subroutine garray_owned(array, rank, lo, hi, stat) bind(C, name="garray_fortran_owned")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      integer(c_int), intent(in) :: rank
      type(*), intent(inout) :: lo(..), hi(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_owned

    subroutine garray_owner(array, index, rank, stat) bind(C, name="garray_fortran_owner")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: index(..)
      integer(c_int), intent(out) :: rank
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_owner
  end interface

  ! ---- One-sided calls. They are done at the owners on return. ----
  interface
    ! The buffer has the shape of the box, apart from extents of 1, or one dimension and its size.
    ! With `periodic` true, the box may leave the array along its periodic dimensions. With a
    ! `request` they only start, and borrow the buffer until garray_wait.
    subroutine garray_get(array, lo, hi, buffer, step, periodic, request, stat) &
        bind(C, name="garray_fortran_get")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: lo(..), hi(..)
      type(*), intent(inout), asynchronous :: buffer(..)
      type(*), intent(in), optional :: step(..), periodic(..)
      type(garray_request), intent(inout), optional :: request
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_get

    subroutine garray_put(array, lo, hi, buffer, step, periodic, request, stat) &
        bind(C, name="garray_fortran_put")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: lo(..), hi(..)
      type(*), intent(in), asynchronous :: buffer(..)
      type(*), intent(in), optional :: step(..), periodic(..)
      type(garray_request), intent(inout), optional :: request
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_put

    ! Each element atomically. With a `scale` it adds so many times the buffer.
    subroutine garray_accumulate(array, lo, hi, buffer, step, periodic, request, op, scale, stat) &
        bind(C, name="garray_fortran_accumulate")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: lo(..), hi(..)
      type(*), intent(in), asynchronous :: buffer(..)
      type(*), intent(in), optional :: step(..), periodic(..), scale(..)
      type(garray_request), intent(inout), optional :: request
      integer(c_int), intent(in), optional :: op
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_accumulate

    ! Frees the buffers of the transfers that took `request`. A flush or a sync completes them.
    subroutine garray_wait(request, stat) bind(C, name="garray_fortran_wait")
      import
      implicit none (type, external)
      type(garray_request), intent(inout) :: request
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_wait

    ! Atomic, on one element. They set `before` to what that was.
    subroutine garray_fetch_op(array, index, value, before, op, stat) &
        bind(C, name="garray_fortran_fetch_op")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: index(..), value(..)
      type(*), intent(inout) :: before(..)
      integer(c_int), intent(in), optional :: op
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_fetch_op

    subroutine garray_compare_exchange(array, index, expected, desired, before, stat) &
        bind(C, name="garray_fortran_compare_exchange")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: index(..), expected(..), desired(..)
      type(*), intent(inout) :: before(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_compare_exchange

    ! indices(:, k) goes with values(k). With an `op`, a scatter accumulates atomically.
    subroutine garray_gather(array, indices, values, stat) bind(C, name="garray_fortran_gather")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: indices(..)
      type(*), intent(inout) :: values(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_gather

    subroutine garray_scatter(array, indices, values, op, stat) &
        bind(C, name="garray_fortran_scatter")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: indices(..), values(..)
      integer(c_int), intent(in), optional :: op
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_scatter
  end interface

  ! ---- Ghost cells and locks. Creating them is collective. ----
  interface
    subroutine garray_halo_create(array, halo, corners, stat) &
        bind(C, name="garray_fortran_halo_create")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(garray_halo), intent(out) :: halo
      type(*), intent(in), optional :: corners(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_halo_create

    ! Every rank calls them, but waits only for its neighbours. An update is a start and a wait.
    subroutine garray_halo_update(halo, stat) bind(C, name="garray_fortran_halo_update")
      import
      implicit none (type, external)
      type(garray_halo), intent(in) :: halo
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_halo_update

    subroutine garray_halo_start(halo, stat) bind(C, name="garray_fortran_halo_start")
      import
      implicit none (type, external)
      type(garray_halo), intent(in) :: halo
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_halo_start

    subroutine garray_halo_wait(halo, stat) bind(C, name="garray_fortran_halo_wait")
      import
      implicit none (type, external)
      type(garray_halo), intent(in) :: halo
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_halo_wait

    ! They are numbered from 1.
    subroutine garray_locks_create(team, count, locks, stat) &
        bind(C, name="garray_fortran_locks_create")
      import
      implicit none (type, external)
      type(garray_team), intent(in) :: team
      integer(c_int), intent(in) :: count
      type(garray_locks), intent(out) :: locks
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_locks_create

    subroutine garray_lock(locks, index, stat) bind(C, name="garray_fortran_lock")
      import
      implicit none (type, external)
      type(garray_locks), intent(in) :: locks
      integer(c_int), intent(in) :: index
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_lock

    subroutine garray_unlock(locks, index, stat) bind(C, name="garray_fortran_unlock")
      import
      implicit none (type, external)
      type(garray_locks), intent(in) :: locks
      integer(c_int), intent(in) :: index
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_unlock
  end interface

  ! ---- Algorithms, on arrays or sections. They are collective, and sync. ----
  interface
    ! A box of an array, as an operand. It borrows the array, and is not to be destroyed.
    type(garray_array) function garray_section(array, lo, hi, step) &
        bind(C, name="garray_fortran_section")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: lo(..), hi(..)
      type(*), intent(in), optional :: step(..)
    end function garray_section

    subroutine garray_fill(array, value, stat) bind(C, name="garray_fortran_fill")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: value(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_fill

    ! The two have as many elements, which go in column-major order. They may overlap.
    subroutine garray_copy(source, destination, stat) bind(C, name="garray_fortran_copy")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: source, destination
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_copy

    subroutine garray_transpose(source, destination, stat) bind(C, name="garray_fortran_transpose")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: source, destination
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_transpose

    subroutine garray_scale(array, alpha, stat) bind(C, name="garray_fortran_scale")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(in) :: alpha(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_scale

    ! y = y + alpha * x.
    subroutine garray_axpy(alpha, x, y, stat) bind(C, name="garray_fortran_axpy")
      import
      implicit none (type, external)
      type(*), intent(in) :: alpha(..)
      type(garray_array), intent(in) :: x, y
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_axpy

    subroutine garray_sum(array, sum, stat) bind(C, name="garray_fortran_sum")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(inout) :: sum(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_sum

    ! With `conjugate` true, it conjugates `x`, as dot_product does.
    subroutine garray_dot(x, y, dot, conjugate, stat) bind(C, name="garray_fortran_dot")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: x, y
      type(*), intent(inout) :: dot(..)
      type(*), intent(in), optional :: conjugate(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_dot

    subroutine garray_norm2(array, norm, stat) bind(C, name="garray_fortran_norm2")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(inout) :: norm(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_norm2

    subroutine garray_min(array, value, index, stat) bind(C, name="garray_fortran_min")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(inout) :: value(..)
      type(*), intent(inout), optional :: index(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_min

    subroutine garray_max(array, value, index, stat) bind(C, name="garray_fortran_max")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: array
      type(*), intent(inout) :: value(..)
      type(*), intent(inout), optional :: index(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_max

    ! It begins anew wherever `heads`, which holds integers, is not zero.
    subroutine garray_scan(source, destination, op, exclusive, heads, stat) &
        bind(C, name="garray_fortran_scan")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: source, destination
      integer(c_int), intent(in), optional :: op
      type(*), intent(in), optional :: exclusive(..)
      type(garray_array), intent(in), optional :: heads
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_scan

    ! Between the elements whose `mask` is not zero and the start of `packed`.
    subroutine garray_pack(source, mask, packed, count, stat) bind(C, name="garray_fortran_pack")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: source, mask, packed
      type(*), intent(inout), optional :: count(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_pack

    subroutine garray_unpack(packed, mask, destination, count, stat) &
        bind(C, name="garray_fortran_unpack")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: packed, mask, destination
      type(*), intent(inout), optional :: count(..)
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_unpack

    subroutine garray_sort(keys, values, stat) bind(C, name="garray_fortran_sort")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: keys
      type(garray_array), intent(in), optional :: values
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_sort
  end interface

  ! ---- Dense products, if garray was built with a BLAS. ----
  interface
    ! Collective. c = alpha op_a(a) op_b(b) + beta c, by default with 1 and 0. An op is "N", "T" or
    ! "C". Either `a` or `b` may be a vector, and then so is `c`.
    subroutine garray_multiply(a, b, c, alpha, beta, op_a, op_b, stat) &
        bind(C, name="garray_fortran_multiply")
      import
      implicit none (type, external)
      type(garray_array), intent(in) :: a, b, c
      type(*), intent(in), optional :: alpha(..), beta(..)
      character(kind=c_char, len=*), intent(in), optional :: op_a, op_b
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_multiply

    ! For the block of garray_local. `context` comes from blacs_gridinit(context, "C", ...) with the
    ! array's grid, on the team's ranks.
    subroutine garray_describe_for_scalapack(array, context, descriptor, stat) &
        bind(C, name="garray_fortran_describe_for_scalapack")
      import
      implicit none (type, external)
      integer(c_int), intent(out) :: descriptor(9)
      type(garray_array), intent(in) :: array
      integer(c_int), intent(in) :: context
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_describe_for_scalapack
  end interface

  ! Points `block`, which has the array's type and rank, at this rank's elements and ghost cells, in
  ! place. Its bounds are global indices, except that they start at 1 if the blocks are dealt round.
  interface garray_local
    subroutine garray_local_int32(array, block, stat) bind(C, name="garray_fortran_local_int32")
      import
      implicit none (type, external)
      integer(c_int32_t), pointer, intent(out) :: block(..)
      type(garray_array), intent(in) :: array
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_local_int32

    subroutine garray_local_int64(array, block, stat) bind(C, name="garray_fortran_local_int64")
      import
      implicit none (type, external)
      integer(c_int64_t), pointer, intent(out) :: block(..)
      type(garray_array), intent(in) :: array
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_local_int64

    subroutine garray_local_float(array, block, stat) bind(C, name="garray_fortran_local_float")
      import
      implicit none (type, external)
      real(c_float), pointer, intent(out) :: block(..)
      type(garray_array), intent(in) :: array
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_local_float

    subroutine garray_local_double(array, block, stat) bind(C, name="garray_fortran_local_double")
      import
      implicit none (type, external)
      real(c_double), pointer, intent(out) :: block(..)
      type(garray_array), intent(in) :: array
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_local_double

    subroutine garray_local_complex_float(array, block, stat) &
        bind(C, name="garray_fortran_local_complex_float")
      import
      implicit none (type, external)
      complex(c_float_complex), pointer, intent(out) :: block(..)
      type(garray_array), intent(in) :: array
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_local_complex_float

    subroutine garray_local_complex_double(array, block, stat) &
        bind(C, name="garray_fortran_local_complex_double")
      import
      implicit none (type, external)
      complex(c_double_complex), pointer, intent(out) :: block(..)
      type(garray_array), intent(in) :: array
      integer(c_int), intent(out), optional :: stat
    end subroutine garray_local_complex_double
  end interface garray_local

  ! Ends a handle, and waits for nobody. Its memory is freed once all ranks have destroyed theirs.
  interface garray_destroy
    subroutine garray_destroy_team(team) bind(C, name="garray_fortran_destroy_team")
      import
      implicit none (type, external)
      type(garray_team), intent(inout) :: team
    end subroutine garray_destroy_team

    subroutine garray_destroy_array(array) bind(C, name="garray_fortran_destroy_array")
      import
      implicit none (type, external)
      type(garray_array), intent(inout) :: array
    end subroutine garray_destroy_array

    subroutine garray_destroy_halo(halo) bind(C, name="garray_fortran_destroy_halo")
      import
      implicit none (type, external)
      type(garray_halo), intent(inout) :: halo
    end subroutine garray_destroy_halo

    subroutine garray_destroy_locks(locks) bind(C, name="garray_fortran_destroy_locks")
      import
      implicit none (type, external)
      type(garray_locks), intent(inout) :: locks
    end subroutine garray_destroy_locks
  end interface garray_destroy

contains

  ! The message of this thread's last error.
  function garray_error_message() result(message)
    character(len=:), allocatable :: message
    interface
      ! Returns its length, and stores as much as fits.
      integer(c_int) function copy_message(text) bind(C, name="garray_fortran_copy_message")
        import
        implicit none (type, external)
        ! allow(assumed-size-character-intent)
        character(kind=c_char, len=*), intent(inout) :: text
      end function copy_message
    end interface
    character(len=0) :: nothing
    integer :: length

    length = copy_message(nothing)
    allocate(character(len=length) :: message)
    length = copy_message(message)
  end function garray_error_message

end module garray
