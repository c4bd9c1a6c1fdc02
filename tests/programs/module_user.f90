! Uses each procedure of the Fortran module on four ranks, two to a node; stops on a wrong result.
program module_user
  use, intrinsic :: iso_c_binding
  use mpi
  use toporank
  implicit none
  type(toporank_stencil) :: stencils(5)
  type(c_ptr) :: there, home
  integer, pointer :: items(:)
  integer(c_int64_t) :: count, count_home
  integer :: me, role, old, comm, dims(2), i, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, ierror)
  dims = [0, 1]
  call toporank_dims_create(MPI_COMM_WORLD, 2, [64, 64], [.false., .false.], dims, ierror)
  if (ierror /= 0 .or. any(dims /= [4, 1])) error stop 'dims'

  call toporank_stencil_star(2, 1, stencils(1), ierror, weights=[9, 1])
  call toporank_stencil_box(2, 1, stencils(2), ierror, weights=[9, 1])
  call toporank_stencil_lines(2, stencils(3), ierror, weights=[9, 1])
  call toporank_stencil_create(reshape([1, 0], [2, 1]), stencils(4), ierror)
  call toporank_stencil_block(2, [90, 10], 1, .false., MPI_ORDER_FORTRAN, stencils(5), ierror)
  do i = 1, 5
    call toporank_cart_create(MPI_COMM_WORLD, 2, [2, 2], [.false., .false.], comm, ierror, stencils(i))
    call MPI_Comm_rank(comm, role, ierror)
    if (mod(role, 2) /= me / 2) error stop 'columns should be nodes'
    call toporank_stencil_free(stencils(i))
  end do

  call toporank_dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [mod(me + 2, 4)], [1], 1, [mod(me + 2, 4)], [1], &
                                           comm, ierror)
  call MPI_Comm_rank(comm, role, ierror)
  call toporank_old_rank(comm, role, old, ierror)
  if (old /= me .or. mod(role, 2) /= me / 2) error stop 'graph'
  call toporank_migrate(comm, [(me, i = 0, me)], int(me + 1, c_int64_t), MPI_INTEGER, there, count, ierror)
  call c_f_pointer(there, items, [count])
  if (count /= role + 1 .or. any(items /= role)) error stop 'migrate'
  call toporank_migrate_back(comm, items, count, MPI_INTEGER, home, count_home, ierror)
  call c_f_pointer(home, items, [count_home])
  if (count_home /= me + 1 .or. any(items /= me)) error stop 'migrate back'
  call toporank_free(there)
  call toporank_free(home)
  if (me == 0) print '(a)', 'all well'
  call MPI_Finalize(ierror)
end program
