! The Fortran module of toporank; toporank.h states each call's contract. Handles are the integers of
! `use mpi` and mpif.h: with mpi_f08, pass comm%MPI_VAL. `ierror` is 0 or an MPI error class.
! A compiler other than the one that built the library needs its own build of this file.
module toporank
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: toporank_stencil, toporank_stencil_create, toporank_stencil_star, toporank_stencil_box
  public :: toporank_stencil_lines, toporank_stencil_free, toporank_cart_create, toporank_dims_create
  public :: toporank_stencil_block, toporank_dist_graph_create_adjacent, toporank_old_rank
  public :: toporank_migrate, toporank_migrate_back, toporank_free

  type :: toporank_stencil
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  abstract interface
    integer(c_int) function shaped_stencil(ndims, radius, weights, stencil) bind(c)
      import
      integer(c_int), value :: ndims, radius
      integer(c_int), intent(in), optional :: weights(*)
      type(c_ptr), intent(out) :: stencil
    end function
  end interface
  procedure(shaped_stencil), bind(c, name='toporank_stencil_star') :: c_star
  procedure(shaped_stencil), bind(c, name='toporank_stencil_box') :: c_box

  interface
    integer(c_int) function c_offsets(ndims, count, offsets, weights, stencil) &
        bind(c, name='toporank_stencil_create')
      import
      integer(c_int), value :: ndims, count
      integer(c_int), intent(in) :: offsets(*)
      integer(c_int), intent(in), optional :: weights(*)
      type(c_ptr), intent(out) :: stencil
    end function

    integer(c_int) function c_lines(ndims, weights, stencil) bind(c, name='toporank_stencil_lines')
      import
      integer(c_int), value :: ndims
      integer(c_int), intent(in), optional :: weights(*)
      type(c_ptr), intent(out) :: stencil
    end function

    integer(c_int) function c_block(ndims, extents, halo, diagonals, order, stencil) &
        bind(c, name='toporank_stencil_block')
      import
      integer(c_int), value :: ndims, halo, diagonals, order
      integer(c_int), intent(in) :: extents(*)
      type(c_ptr), intent(out) :: stencil
    end function

    subroutine c_stencil_free(stencil) bind(c, name='toporank_stencil_free')
      import
      type(c_ptr), value :: stencil
    end subroutine

    integer(c_int) function c_cart(comm, ndims, dims, periods, stencil, info, cart) &
        bind(c, name='toporank_f_cart_create')
      import
      integer(c_int), value :: comm, ndims
      integer(c_int), intent(in) :: dims(*), periods(*)
      type(c_ptr), value :: stencil
      integer(c_int), intent(in), optional :: info
      integer(c_int), intent(out) :: cart
    end function

    integer(c_int) function c_dims(comm, ndims, extents, periods, dims) &
        bind(c, name='toporank_f_dims_create')
      import
      integer(c_int), value :: comm, ndims
      integer(c_int), intent(in) :: extents(*), periods(*)
      integer(c_int), intent(inout) :: dims(*)
    end function

    integer(c_int) function c_graph(comm, indegree, sources, sourceweights, outdegree, &
        destinations, destweights, info, graph) bind(c, name='toporank_f_graph_create')
      import
      integer(c_int), value :: comm, indegree, outdegree
      integer(c_int), intent(in) :: sources(*), sourceweights(*), destinations(*), destweights(*)
      integer(c_int), intent(in), optional :: info
      integer(c_int), intent(out) :: graph
    end function

    integer(c_int) function c_migrate(comm, back, items, count, datatype, received, received_count) &
        bind(c, name='toporank_f_migrate')
      import
      integer(c_int), value :: comm, back, datatype
      type(*), intent(in) :: items(*)
      integer(c_int64_t), value :: count
      type(c_ptr), intent(out) :: received
      integer(c_int64_t), intent(out) :: received_count
    end function

    integer(c_int) function c_old_rank(comm, new_rank, old_rank) bind(c, name='toporank_f_old_rank')
      import
      integer(c_int), value :: comm, new_rank
      integer(c_int), intent(out) :: old_rank
    end function

    subroutine toporank_free(received) bind(c, name='toporank_free')
      import
      type(c_ptr), value :: received
    end subroutine
  end interface

contains

  ! Column i of `offsets` is one offset, and weights(i) is its weight.
  subroutine toporank_stencil_create(offsets, stencil, ierror, weights)
    integer, intent(in) :: offsets(:, :)
    type(toporank_stencil), intent(out) :: stencil
    integer, intent(out) :: ierror
    integer, intent(in), optional :: weights(size(offsets, 2))
    ierror = c_offsets(size(offsets, 1), size(offsets, 2), offsets, weights, stencil%handle)
  end subroutine

  subroutine toporank_stencil_star(ndims, radius, stencil, ierror, weights)
    integer, intent(in) :: ndims, radius
    type(toporank_stencil), intent(out) :: stencil
    integer, intent(out) :: ierror
    integer, intent(in), optional :: weights(ndims)
    ierror = c_star(ndims, radius, weights, stencil%handle)
  end subroutine

  subroutine toporank_stencil_box(ndims, radius, stencil, ierror, weights)
    integer, intent(in) :: ndims, radius
    type(toporank_stencil), intent(out) :: stencil
    integer, intent(out) :: ierror
    integer, intent(in), optional :: weights(ndims)
    ierror = c_box(ndims, radius, weights, stencil%handle)
  end subroutine

  subroutine toporank_stencil_lines(ndims, stencil, ierror, weights)
    integer, intent(in) :: ndims
    type(toporank_stencil), intent(out) :: stencil
    integer, intent(out) :: ierror
    integer, intent(in), optional :: weights(ndims)
    ierror = c_lines(ndims, weights, stencil%handle)
  end subroutine

  subroutine toporank_stencil_block(ndims, extents, halo, diagonals, order, stencil, ierror)
    integer, intent(in) :: ndims, extents(ndims), halo, order
    logical, intent(in) :: diagonals
    type(toporank_stencil), intent(out) :: stencil
    integer, intent(out) :: ierror
    ierror = c_block(ndims, extents, halo, merge(1, 0, diagonals), order, stencil%handle)
  end subroutine

  subroutine toporank_stencil_free(stencil)
    type(toporank_stencil), intent(inout) :: stencil
    call c_stencil_free(stencil%handle)
    stencil%handle = c_null_ptr
  end subroutine

  subroutine toporank_cart_create(comm, ndims, dims, periods, cart_comm, ierror, stencil, info)
    integer, intent(in) :: comm, ndims, dims(ndims)
    logical, intent(in) :: periods(ndims)
    integer, intent(out) :: cart_comm, ierror
    type(toporank_stencil), intent(in), optional :: stencil
    integer, intent(in), optional :: info
    type(c_ptr) :: handle
    handle = c_null_ptr
    if (present(stencil)) handle = stencil%handle
    ierror = c_cart(comm, ndims, dims, merge(1, 0, periods), handle, info, cart_comm)
  end subroutine

  subroutine toporank_dims_create(comm, ndims, extents, periods, dims, ierror)
    integer, intent(in) :: comm, ndims, extents(ndims)
    logical, intent(in) :: periods(ndims)
    integer, intent(inout) :: dims(ndims)
    integer, intent(out) :: ierror
    ierror = c_dims(comm, ndims, extents, merge(1, 0, periods), dims)
  end subroutine

  ! With reorder=.true. The weights must be real arrays: for MPI_UNWEIGHTED, pass ones.
  subroutine toporank_dist_graph_create_adjacent(comm, indegree, sources, sourceweights, outdegree, &
      destinations, destweights, graph_comm, ierror, info)
    integer, intent(in) :: comm, indegree, sources(indegree), sourceweights(indegree)
    integer, intent(in) :: outdegree, destinations(outdegree), destweights(outdegree)
    integer, intent(out) :: graph_comm, ierror
    integer, intent(in), optional :: info
    ierror = c_graph(comm, indegree, sources, sourceweights, outdegree, destinations, destweights, &
                     info, graph_comm)
  end subroutine

  subroutine toporank_old_rank(comm, new_rank, old_rank, ierror)
    integer, intent(in) :: comm, new_rank
    integer, intent(out) :: old_rank, ierror
    ierror = c_old_rank(comm, new_rank, old_rank)
  end subroutine

  ! Reach `received` with c_f_pointer, and release it with toporank_free.
  subroutine toporank_migrate(comm, items, count, datatype, received, received_count, ierror)
    integer, intent(in) :: comm, datatype
    type(*), intent(in) :: items(*)
    integer(c_int64_t), intent(in) :: count
    type(c_ptr), intent(out) :: received
    integer(c_int64_t), intent(out) :: received_count
    integer, intent(out) :: ierror
    ierror = c_migrate(comm, 0, items, count, datatype, received, received_count)
  end subroutine

  subroutine toporank_migrate_back(comm, items, count, datatype, received, received_count, ierror)
    integer, intent(in) :: comm, datatype
    type(*), intent(in) :: items(*)
    integer(c_int64_t), intent(in) :: count
    type(c_ptr), intent(out) :: received
    integer(c_int64_t), intent(out) :: received_count
    integer, intent(out) :: ierror
    ierror = c_migrate(comm, 1, items, count, datatype, received, received_count)
  end subroutine

end module
