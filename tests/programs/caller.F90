! The graph shapes of callers.c, through one of MPI's three Fortran bindings.
program caller
#if defined(USE_MPI_F08)
  use mpi_f08
  implicit none
  type(MPI_Comm) :: comm
#elif defined(USE_MPI)
  use mpi
  implicit none
  integer :: comm
#else
  implicit none
  include 'mpif.h'
  integer :: comm
#endif
  character(32) :: shape
  integer :: me, ranks, left(1), right(1), ones(1), part(1), heard(1), ierror

  call get_command_argument(1, shape)
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  left = modulo(me - 1, ranks)
  right = modulo(me + 1, ranks)
  ones = 1
  part = me
  call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, left, ones, 1, right, ones, MPI_INFO_NULL, .true., &
                                      comm, ierror)
  if (shape == 'adopts') call MPI_Comm_rank(comm, part(1), ierror)
  call MPI_Neighbor_alltoall(part, 1, MPI_INTEGER, heard, 1, MPI_INTEGER, comm, ierror)
  print '(3(a, i0))', 'part ', part(1), ' heard ', heard(1), ' in process ', me
  call MPI_Finalize(ierror)
end program
