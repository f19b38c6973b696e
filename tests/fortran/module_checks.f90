! The module against Fortran's own array operations. With an argument, it ends in an error that has
! no `stat`.
program module_checks
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use mpi, only: MPI_COMM_WORLD, MPI_Finalize, MPI_Init
  ! allow(use-all)
  use garray
  implicit none (type, external)

  type(garray_team) :: team
  integer :: rank, ranks, stat

  call MPI_Init(stat)
  call garray_team_create(MPI_COMM_WORLD, team)
  rank = garray_rank(team)
  ranks = garray_size(team)
  if (command_argument_count() > 0) call fail_without_stat()
  call check_teams()
  call check_boxes()
  call check_atomics_and_lists()
  call check_blocks()
  call check_algorithms()
  call check_products()
  call check_mistakes()
  call garray_team_close(team)
  call garray_destroy(team)
  if (rank == 0) print "(a)", "verified"
  call MPI_Finalize(stat)

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what

    if (.not. holds) error stop "FAILED: " // what // "; last error: " // garray_error_message()
  end subroutine expect

  subroutine expect_error(code, text)
    integer, intent(in) :: code
    character(len=*), intent(in) :: text

    call expect(stat == code .and. index(garray_error_message(), text) > 0, text)
  end subroutine expect_error

  ! Collective. An array of 6 x 5 that holds `model`, which is 1, 2, 3 ... in Fortran's order.
  subroutine make_numbered(array, model)
    type(garray_array), intent(out) :: array
    integer, intent(out) :: model(6, 5)
    integer :: i

    model = reshape([(i, i = 1, 30)], [6, 5])
    call garray_create(team, GARRAY_INT32, [6, 5], array, name="numbers  ", &
                       periodic=[.true., .false.])
    if (rank == ranks - 1) call garray_put(array, [1, 1], [6, 5], model)
    call garray_sync(team)
  end subroutine make_numbered

  ! Collective.
  subroutine expect_holds(array, model, what)
    type(garray_array), intent(in) :: array
    integer, intent(in) :: model(:, :)
    character(len=*), intent(in) :: what
    integer :: found(size(model, 1), size(model, 2))

    call garray_sync(team)
    call garray_get(array, [1, 1], shape(model), found)
    call garray_sync(team)
    call expect(all(found == model), what)
  end subroutine expect_holds

  subroutine fail_without_stat()
    type(garray_array) :: a
    integer :: model(6, 5)

    call make_numbered(a, model)
    if (rank == 0) call garray_get(a, [2, 1], [7, 5], model)
    call garray_sync(team)
  end subroutine fail_without_stat

  subroutine check_teams()
    type(garray_team) :: part
    real(real64) :: values(4)
    character(len=5) :: word

    values = rank
    call garray_all_reduce(team, values(1:4:2), GARRAY_OP_MAX)
    call expect(all(nint(values) == [ranks - 1, rank, ranks - 1, rank]), "all_reduce")
    word = merge("hello", "other", rank == 0)
    call garray_broadcast(team, word, 0)
    call expect(word == "hello", "broadcast")
    call garray_team_split(team, 0, part, key=-rank, joins=rank > 0)
    call expect(garray_rank(part) == merge(ranks - 1 - rank, -1, rank > 0), "split")
    call garray_destroy(part)
  end subroutine check_teams

  subroutine get_assumed_size(a, buffer)
    type(garray_array), intent(in) :: a
    ! allow(assumed-size)
    integer, intent(inout) :: buffer(*)

    call garray_get(a, [1, 2], [2, 3], buffer)
  end subroutine get_assumed_size

  subroutine check_boxes()
    type(garray_array) :: a
    type(garray_request) :: request
    integer :: model(6, 5), big(8, 3, 7), flat(12), one
    integer, asynchronous :: later(9, 2)

    call make_numbered(a, model)
    big = 0
    call garray_get(a, [2, 2], [5, 4], big(1:8:2, 2, 3:5))
    call expect(all(big(1:8:2, 2, 3:5) == model(2:5, 2:4)) .and. count(big /= 0) == 12, "strides")
    call garray_get(a, [1_int64, 1_int64], [6, 5], big(3:1:-1, :, 1), step=[2, 2])
    call expect(all(big(3:1:-1, :, 1) == model(::2, ::2)), "a reversed section")
    call garray_get(a, [1, 1], [2, 3], flat(2::2))
    call expect(all(flat(2::2) == [model(1:2, 1:3)]), "a flat section")
    call garray_get(a, [3, 1], [3, 5], big(2, 1, 1:5))
    call expect(all(big(2, 1, 1:5) == model(3, :)), "a row")
    call garray_get(a, [4, 5], [4, 5], one)
    call expect(one == model(4, 5), "a scalar")
    call garray_get(a, [0, 1], [1, 1], flat(1:2), periodic=.true.)
    call expect(all(flat(1:2) == [6, 1]), "periodic")
    call get_assumed_size(a, flat)
    call expect(all(flat(1:4) == [7, 8, 13, 14]), "an assumed size")
    call garray_get(a, [4, 1], [2, 5], big(4:2, 1, 1:5))
    call garray_get(a, [1, 1], [6, 2], later(2:7, :), request=request)
    call garray_wait(request)
    call expect(all(later(2:7, :) == model(:, 1:2)), "a request")
    call garray_sync(team)

    call garray_accumulate(a, [1, 1], [6, 2], later(2:7, :), scale=2, request=request)
    call garray_accumulate(a, [1, 5], [6, 5], [0, 99, 0, 99, 0, 99], op=GARRAY_OP_MAX)
    call garray_wait(request)
    if (rank == 0) call garray_put(a, [1, 3], [6, 3], model(6:1:-1, 1), request=request)
    call garray_wait(request)
    call garray_flush(team)
    model(:, 3) = model(6:1:-1, 1)
    model(:, 1:2) = (1 + 2 * ranks) * model(:, 1:2)
    model(2::2, 5) = 99
    call expect_holds(a, model, "writes")
    call garray_destroy(a)
  end subroutine check_boxes

  subroutine check_atomics_and_lists()
    type(garray_array) :: a
    type(garray_locks) :: locks
    integer :: model(6, 5), before, found(2), places(2, 2)

    call make_numbered(a, model)
    places = reshape([6, 1, 2, 5], [2, 2])
    call garray_gather(a, places, found)
    call expect(all(found == [model(6, 1), model(2, 5)]), "gather")
    call garray_locks_create(team, 2, locks)
    call garray_scatter(a, places, [10, 20], GARRAY_OP_SUM)
    if (rank == 0) call garray_scatter(a, [3, 3], -1)
    call garray_fetch_op(a, [1, 2], 1, before)
    call garray_all_reduce(team, before, GARRAY_OP_MIN)
    call expect(before == model(1, 2), "fetch_op")
    call garray_compare_exchange(a, [4, 4], model(4, 4), 0, before)
    call garray_lock(locks, 2)
    call garray_get(a, [5, 5], [5, 5], before)
    call garray_put(a, [5, 5], [5, 5], before + 1)
    call garray_unlock(locks, 2)
    model(6, 1) = model(6, 1) + 10 * ranks
    model(2, 5) = model(2, 5) + 20 * ranks
    model(3, 3) = -1
    model(1, 2) = model(1, 2) + ranks
    model(4, 4) = 0
    model(5, 5) = model(5, 5) + ranks
    call expect_holds(a, model, "atomics")
    call garray_lock(locks, 0, stat)
    call expect_error(GARRAY_OUT_OF_RANGE, "lock 0 is outside 1:2")
    call garray_destroy(locks)
    call garray_destroy(a)
  end subroutine check_atomics_and_lists

  subroutine check_blocks()
    type(garray_array) :: a, b
    type(garray_halo) :: halo
    integer(int64), pointer :: cube(:, :, :)
    complex(real32), pointer :: sheet(:, :)
    integer :: lo(3), hi(3), owner, parts
    integer(int64) :: extents(3)

    parts = min(ranks, 2)
    call garray_create(team, GARRAY_INT64, [4, 7, 2], a, fill=-1, grid=[1, parts, 1], &
        starts=pack([1, 1, 3, 1], [.true., .true., parts == 2, .true.]), ghosts=[0, 1, 0])
    call garray_shape(a, extents)
    call garray_owner(a, [4, 3, 2], owner)
    call expect(all(extents == [4, 7, 2]) .and. owner == parts - 1, "shape and owner")
    call garray_owned(a, rank, lo, hi)
    call garray_local(a, cube)
    call garray_halo_create(a, halo)
    if (rank < parts) then
      call expect(all(lbound(cube) == lo - [0, 1, 0]), "lower bounds")
      call expect(all(ubound(cube) == hi + [0, 1, 0]), "upper bounds")
      cube(:, lo(2):hi(2), :) = rank
    else
      call expect(size(cube) == 0 .and. all(hi < lo), "an empty block")
    end if
    call garray_halo_start(halo)
    call garray_halo_wait(halo)
    if (rank == 1) call expect(all(cube(:, 2, :) == 0) .and. all(cube(:, 8, :) == -1), "ghosts")
    call garray_local(a, sheet, stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, &
                      "`block` is complex<float>, but the array holds int64")

    call garray_create(team, GARRAY_COMPLEX_FLOAT, [9, 4], b, grid=[ranks, 1], block=[2, 3])
    call garray_local(b, sheet)
    call expect(all(lbound(sheet) == 1) .and. size(sheet, 2) == 4, "dealt blocks")
    call garray_destroy(halo)
    call garray_free(a)
    call garray_destroy(a)
    call garray_destroy(b)
  end subroutine check_blocks

  subroutine check_algorithms()
    type(garray_array) :: a, mask, turned, line
    integer :: model(6, 5), flags(6, 5), value, at(2), picked, sorted(4)
    real(real32) :: norm

    call make_numbered(a, model)
    call garray_create_like(a, mask)
    call garray_fill(garray_section(mask, [1, 2], [6, 4], [3, 2]), 1)
    flags = 0
    flags(::3, 2:4:2) = 1
    call garray_create(team, GARRAY_INT32, 4, line)
    call garray_pack(a, mask, line, picked)
    call garray_scale(line, -1)
    call garray_sort(line)
    call garray_get(line, 1, 4, sorted)
    call expect(picked == 4 .and. all(sorted == [-22, -19, -10, -7]), "pack and sort")
    call garray_unpack(line, mask, a)
    model = unpack(sorted, flags /= 0, model)
    call garray_axpy(3, mask, a)
    model = model + 3 * flags
    call garray_copy(garray_section(a, [1, 1], [6, 1]), garray_section(a, [2, 1], [4, 2]))
    model(2:4, 1:2) = reshape(model(:, 1), [3, 2])
    call expect_holds(a, model, "algorithms")

    call garray_sum(a, value)
    call expect(value == sum(model), "sum")
    call garray_dot(a, mask, value)
    call expect(value == sum(model * flags), "dot")
    call garray_norm2(mask, norm)
    call expect(nint(norm) == 2, "norm2")
    call garray_min(a, value, at)
    call expect(value == minval(model) .and. all(at == minloc(model)), "min")
    call garray_max(a, value)
    call expect(value == maxval(model), "max")
    call garray_create(team, GARRAY_INT32, [5, 6], turned)
    call garray_transpose(a, turned)
    call expect_holds(turned, transpose(model), "transpose")
    call garray_fill(a, 1)
    call garray_scan(a, a, exclusive=.true., heads=mask)
    call garray_max(a, value, at)
    call expect(value == 8 .and. all(at == [6, 3]), "scan")
  end subroutine check_algorithms

  subroutine check_products()
    type(garray_array) :: a, b, c, x, y
    complex(real64) :: left(4, 3), right(5, 4), vector(4), found(3, 5), dot
    integer :: i, descriptor(9)

    left = reshape([(cmplx(i, 3 - i, real64), i = 1, 12)], [4, 3])
    right = reshape([(cmplx(mod(i, 3), i, real64), i = 1, 20)], [5, 4])
    vector = right(2, :)
    call garray_create(team, GARRAY_COMPLEX_DOUBLE, [4, 3], a)
    call garray_create(team, GARRAY_COMPLEX_DOUBLE, [5, 4], b, grid=[1, ranks], block=[2, 3])
    call garray_create(team, GARRAY_COMPLEX_DOUBLE, [3, 5], c, fill=1)
    call garray_create(team, GARRAY_COMPLEX_DOUBLE, 4, x)
    call garray_create(team, GARRAY_COMPLEX_DOUBLE, 3, y)
    if (rank == 0) then
      call garray_put(a, [1, 1], [4, 3], left)
      call garray_put(b, [1, 1], [5, 4], right)
      call garray_put(x, 1, 4, vector)
    end if
    call garray_multiply(a, b, c, alpha=2.0, beta=(0.0, 1.0), op_a="C", op_b="transpose")
    call garray_get(c, [1, 1], [3, 5], found)
    found = found - 2 * matmul(conjg(transpose(left)), transpose(right))
    call expect(all(abs(found - (0.0, 1.0)) < 1e-9), "a product of matrices")
    call garray_multiply(a, x, y, op_a="C")
    call garray_get(y, 1, 3, found(:, 1))
    call expect(all(abs(found(:, 1) - matmul(vector, conjg(left))) < 1e-9), "matrix times vector")
    call garray_dot(x, x, dot, conjugate=.true.)
    call expect(abs(dot - dot_product(vector, vector)) < 1e-9, "a conjugated dot")
    call garray_describe_for_scalapack(b, 7, descriptor)
    call expect(all(descriptor(1:8) == [1, 7, 5, 4, 2, 3, 0, 0]), "a descriptor")
    call garray_multiply(a, b, c, stat=stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, &
                      "`a` of shape (4, 3) times `b` of shape (5, 4) into `c` of shape (3, 5)")
    call garray_multiply(garray_section(a, [1, 1], [4, 2]), x, y, op_a="T", stat=stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, "the transpose of `a` of shape (4, 2) times `b`")
    call garray_multiply(a, x, y, op_a=merge("H", "T", rank == 0), stat=stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, "`op_a` is not N, T or C")
  end subroutine check_products

  subroutine check_mistakes()
    type(garray_array) :: a, none
    integer :: model(6, 5)
    real(real32) :: reals(6, 5)

    call make_numbered(a, model)
    call garray_get(a, [1, 1], [6, 5], reals, stat=stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, &
                      "garray_get: `buffer` is float, but the array holds int32")
    call garray_get(a, [1, 1], [2, 3], model(1:3, 1:2), stat=stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, "has the shape (3, 2), but the box has (2, 3)")
    call garray_put(a, [0, 1], [5, 5], model, stat=stat)
    call expect_error(GARRAY_OUT_OF_RANGE, "(0:5, 1:5) is outside the bounds (1:6, 1:5)")
    call garray_get(a, 1, 6, model(:, 1), stat=stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, "`lo` has 1 elements, and needs 2")
    call garray_gather(a, [1, 1, 2, 6], model(1:2, 1), stat)
    call expect_error(GARRAY_OUT_OF_RANGE, "indices(2, 2) is 6, outside 1:5")
    call garray_get(none, [1, 1], [6, 5], model, stat=stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, "has not been created")

    ! One rank's mistake in a collective is every rank's error, and the team goes on.
    call garray_fill(garray_section(a, [1, 1], [merge(7, 6, rank == 0), 5]), 0, stat)
    call expect_error(GARRAY_OUT_OF_RANGE, "(1:7, 1:5) is outside")
    call garray_fill(a, merge(huge(1_int64), 1_int64, rank == 0), stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, "`value` does not suit")
    none = a
    call garray_create(team, GARRAY_INT32, 5, none, grid=1, starts=merge(2, 1, rank == 0), &
                       stat=stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, "`starts` begins")
    call garray_get(none, [1, 1], [6, 5], model, stat=stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, "has not been created")
    none = garray_section(a, [1, 1], [2, 2])
    call garray_create_like(a, none)
    call expect_holds(none, 0 * model, "a handle that was a section")
    call garray_destroy(none)
    call garray_sum(a, reals(1, 1), stat)
    call expect_error(GARRAY_INVALID_ARGUMENT, "`sum` is float, but the result is int32")
    call expect_holds(a, model, "nothing changes")
    call garray_sync(team, stat)
    call expect(stat == GARRAY_OK, "stat")
  end subroutine check_mistakes

end program module_checks
