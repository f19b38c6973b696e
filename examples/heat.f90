! Heat diffusion on a ring-shaped strip, in Fortran: mpirun -n 4 bazel-bin/examples/heat
!
! The field starts as one sine mode, which each step scales by a known factor. So the result is
! checked against the exact solution.
program heat
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08, only: MPI_COMM_WORLD, MPI_Finalize, MPI_Init
  use garray, only: GARRAY_DOUBLE, garray_array, garray_copy, garray_create, garray_create_like, &
      garray_get, garray_halo, garray_halo_create, garray_halo_update, garray_local, &
      garray_owned, garray_rank, garray_sync, garray_team, garray_team_close, garray_team_create
  implicit none (type, external)

  integer, parameter :: length = 60, width = 25, steps = 40
  real(real64), parameter :: pi = acos(-1.0_real64), diffusion = 0.2_real64
  real(real64), parameter :: along = 2 * pi / length, across = pi / (width + 1)
  real(real64), parameter :: decay = 1 - 2 * diffusion * (2 - cos(along) - cos(across))

  type(garray_team) :: team
  type(garray_array) :: field, next
  type(garray_halo) :: halo
  real(real64), pointer :: u(:, :), v(:, :)
  real(real64) :: whole(length, width)
  integer :: lo(2), hi(2), i, j, step

  call MPI_Init()
  call garray_team_create(MPI_COMM_WORLD, team)

  ! The first dimension wraps round. Beyond the edges of the second, ghost cells stay zero.
  call garray_create(team, GARRAY_DOUBLE, [length, width], field, name="temperature", &
      ghosts=[1, 1], periodic=[.true., .false.])
  call garray_create_like(field, next)
  call garray_halo_create(field, halo, corners=.false.)

  ! The pointers take global indices.
  call garray_owned(field, garray_rank(team), lo, hi)
  call garray_local(field, u)
  call garray_local(next, v)
  do concurrent (j = lo(2):hi(2), i = lo(1):hi(1))
    u(i, j) = mode(i, j)
  end do

  do step = 1, steps
    call garray_halo_update(halo)
    do concurrent (j = lo(2):hi(2), i = lo(1):hi(1))
      v(i, j) = u(i, j) &
          + diffusion * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j))
    end do
    call garray_copy(next, field)
  end do

  ! One rank fetches all of it, by itself.
  if (garray_rank(team) == 0) then
    call garray_get(field, [1, 1], [length, width], whole)
    do concurrent (j = 1:width, i = 1:length)
      whole(i, j) = whole(i, j) - decay**steps * mode(i, j)
    end do
    if (.not. all(abs(whole) < 1e-13_real64)) error stop "the field is wrong"
    print "(a)", "verified"
  end if

  call garray_sync(team)
  call garray_team_close(team)
  call MPI_Finalize()

contains

  pure real(real64) function mode(row, column)
    integer, intent(in) :: row, column

    mode = sin(along * row) * sin(across * column)
  end function mode

end program heat
