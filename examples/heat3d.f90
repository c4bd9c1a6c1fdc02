! Explicit heat diffusion in a box. toporank chooses the process grid and places it.
program heat3d
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  use toporank
  implicit none
  integer, parameter :: mesh(3) = [48, 48, 48], steps = 10
  logical, parameter :: periods(3) = .false.
  type(MPI_Comm) :: grid
  real(real64), allocatable :: u(:, :, :)
  integer :: dims(3), coords(3), first(3), n(3), rank, step, ierror, i, j, k
  integer(int64) :: checksum

  call MPI_Init()
  dims = 0
  call toporank_dims_create(MPI_COMM_WORLD%MPI_VAL, 3, mesh, periods, dims, ierror)
  if (ierror == 0) call toporank_cart_create(MPI_COMM_WORLD%MPI_VAL, 3, dims, periods, grid%MPI_VAL, ierror)
  if (ierror /= 0) call MPI_Abort(MPI_COMM_WORLD, ierror)

  ! The block of this process follows from its rank in the new communicator.
  call MPI_Comm_rank(grid, rank)
  call MPI_Cart_coords(grid, rank, 3, coords)
  first = mesh * coords / dims
  n = mesh * (coords + 1) / dims - first
  allocate(u(0:n(1) + 1, 0:n(2) + 1, 0:n(3) + 1), source=0.0_real64)
  do concurrent (i = 1:n(1), j = 1:n(2), k = 1:n(3))
    u(i, j, k) = real(mod(cell(i, j, k)**2, 1009_int64), real64)
  end do

  do step = 1, steps
    call shift(0, -1, u(1, :, :), u(n(1) + 1, :, :))
    call shift(0, +1, u(n(1), :, :), u(0, :, :))
    call shift(1, -1, u(:, 1, :), u(:, n(2) + 1, :))
    call shift(1, +1, u(:, n(2), :), u(:, 0, :))
    call shift(2, -1, u(:, :, 1), u(:, :, n(3) + 1))
    call shift(2, +1, u(:, :, n(3)), u(:, :, 0))
    u(1:n(1), 1:n(2), 1:n(3)) = 0.4_real64 * u(1:n(1), 1:n(2), 1:n(3)) + 0.1_real64 * ( &
      (u(0:n(1) - 1, 1:n(2), 1:n(3)) + u(2:n(1) + 1, 1:n(2), 1:n(3))) + &
      (u(1:n(1), 0:n(2) - 1, 1:n(3)) + u(1:n(1), 2:n(2) + 1, 1:n(3))) + &
      (u(1:n(1), 1:n(2), 0:n(3) - 1) + u(1:n(1), 1:n(2), 2:n(3) + 1)))
  end do

  ! Depends on every bit of the field, and not on who holds which cell.
  checksum = 0
  do k = 1, n(3)
    do j = 1, n(2)
      do i = 1, n(1)
        checksum = ieor(checksum, ishftc(transfer(u(i, j, k), checksum), int(mod(cell(i, j, k), 61_int64))))
      end do
    end do
  end do
  call MPI_Allreduce(MPI_IN_PLACE, checksum, 1, MPI_INTEGER8, MPI_BXOR, grid)
  if (rank == 0) print '(a, z16.16)', 'checksum ', checksum
  call MPI_Comm_free(grid)
  call MPI_Finalize()

contains

  pure integer(int64) function cell(x, y, z)
    integer, intent(in) :: x, y, z
    cell = (int(first(3) + z, int64) * mesh(2) + first(2) + y) * mesh(1) + first(1) + x
  end function

  subroutine shift(axis, direction, face, ghosts)
    integer, intent(in) :: axis, direction
    real(real64), intent(in), contiguous :: face(:, :)
    real(real64), intent(inout), contiguous :: ghosts(:, :)
    integer :: source, destination
    call MPI_Cart_shift(grid, axis, direction, source, destination)
    call MPI_Sendrecv(face, size(face), MPI_DOUBLE_PRECISION, destination, 0, &
                      ghosts, size(ghosts), MPI_DOUBLE_PRECISION, source, 0, grid, MPI_STATUS_IGNORE)
  end subroutine

end program
