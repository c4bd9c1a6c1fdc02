! What a Fortran program can find out about MPI_COMM_WORLD, through one of the three bindings.
#if defined(USE_MPI_F08)
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

module facts
#if defined(USE_MPI_F08)
  use mpi_f08
  implicit none
#elif defined(USE_MPI)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: me
contains
  subroutine fact(text, holds, number)
    character(*), intent(in) :: text
    logical, intent(in) :: holds
    integer, intent(in) :: number
    print '(i0, ": ", a, l2, 1x, i0)', me, text, holds, number
    flush (6)
  end subroutine

  subroutine on_copy(comm, key, extra, original, copy, kept, ierror)
    HANDLE(MPI_Comm) :: comm
    integer :: key, ierror
    integer(MPI_ADDRESS_KIND) :: extra, original, copy
    logical :: kept
    call fact('copied from the world', comm == MPI_COMM_WORLD, int(extra))
    copy = original + 1
    kept = .true.
    ierror = MPI_SUCCESS
  end subroutine

  subroutine on_delete(comm, key, attribute, extra, ierror)
    HANDLE(MPI_Comm) :: comm
    integer :: key, ierror
    integer(MPI_ADDRESS_KIND) :: attribute, extra
    call fact('deleted from the world', comm == MPI_COMM_WORLD, int(attribute))
    ierror = MPI_SUCCESS
  end subroutine

  subroutine on_error(comm, code)
    HANDLE(MPI_Comm) :: comm
    integer :: code
    call fact('error on the world', comm == MPI_COMM_WORLD, code)
  end subroutine
end module

program world
  use facts
  implicit none
  HANDLE(MPI_Comm) :: copy
  HANDLE(MPI_Errhandler) :: handler
  integer :: ranks, key, heard, ierror
  integer(MPI_ADDRESS_KIND) :: attribute
  logical :: found

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  call MPI_Comm_create_keyval(on_copy, on_delete, key, 5_MPI_ADDRESS_KIND, ierror)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 40_MPI_ADDRESS_KIND, ierror)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, ierror)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, key, attribute, found, ierror)
  call fact('the world has', found, int(attribute))
  call MPI_Comm_get_attr(copy, key, attribute, found, ierror)
  call fact('the duplicate has', found, int(attribute))
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, attribute, found, ierror)
  call fact('the world has a largest tag', found, int(attribute))
  call MPI_Comm_get_attr(copy, MPI_TAG_UB, attribute, found, ierror)
  call fact('the duplicate has a largest tag', found, 0)
  call MPI_Comm_delete_attr(MPI_COMM_WORLD, key, ierror)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, key, attribute, found, ierror)
  call fact('the world still has it', found, 0)

  heard = me
  call MPI_Sendrecv_replace(heard, 1, MPI_INTEGER, modulo(me + 1, ranks), 0, modulo(me - 1, ranks), 0, &
                            copy, MPI_STATUS_IGNORE, ierror)
  call fact('heard', .true., heard)
  call MPI_Comm_free(copy, ierror)

  call MPI_Comm_create_errhandler(on_error, handler, ierror)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, ierror)
  call MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_OTHER, ierror)
  call MPI_Finalize(ierror)
end program
