# Finds MPI, and learns which optional calls it has.

# On Debian, installing Scotch brings in Open MPI, which then owns the plain mpicc. So MPICH is
# asked for by its suffix, unless the user or an enclosing project has made a choice.
set(TOPORANK_MPI "" CACHE STRING "Which of Debian's MPIs to use: mpich (the default) or openmpi")
if(TOPORANK_MPI)
  set(MPI_EXECUTABLE_SUFFIX .${TOPORANK_MPI})
  find_program(toporank_chosen_mpicc mpicc.${TOPORANK_MPI} NO_CACHE REQUIRED)
elseif(NOT MPI_C_COMPILER AND NOT MPI_CXX_COMPILER AND NOT DEFINED MPI_EXECUTABLE_SUFFIX
       AND NOT MPI_HOME AND NOT DEFINED ENV{MPI_HOME})
  find_program(toporank_plain_mpicc mpicc NO_CACHE)
  find_program(toporank_mpich_mpicc mpicc.mpich NO_CACHE)
  cmake_path(GET toporank_plain_mpicc PARENT_PATH plain_folder)
  cmake_path(GET toporank_mpich_mpicc PARENT_PATH mpich_folder)
  # An mpicc from another folder, such as a loaded module's, is a choice too.
  if(toporank_mpich_mpicc AND plain_folder STREQUAL mpich_folder)
    set(MPI_EXECUTABLE_SUFFIX .mpich)
  endif()
endif()
set(MPI_EXECUTABLE_SUFFIX "${MPI_EXECUTABLE_SUFFIX}" CACHE STRING "The suffix of mpicc and mpiexec")

if(TOPORANK_WITH_FORTRAN AND PROJECT_IS_TOP_LEVEL)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()
find_package(MPI 3.1 REQUIRED COMPONENTS C)
if(TOPORANK_WITH_FORTRAN AND CMAKE_Fortran_COMPILER_LOADED)
  find_package(MPI 3.1 COMPONENTS Fortran)
endif()

include(CheckSymbolExists)
include(CMakePushCheckState)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
set(CMAKE_REQUIRED_QUIET ON)
check_symbol_exists(OPEN_MPI mpi.h TOPORANK_OPEN_MPI)
check_symbol_exists(MPI_Send_c mpi.h TOPORANK_HAS_LARGE_COUNT)
check_symbol_exists(MPI_Bcast_init mpi.h TOPORANK_HAS_PERSISTENT_COLLECTIVES)
check_symbol_exists(MPIX_Bcast_init "mpi.h;mpi-ext.h" TOPORANK_HAS_MPIX_COLLECTIVES)
check_symbol_exists(MPI_Psend_init mpi.h TOPORANK_HAS_PARTITIONED)
check_symbol_exists(MPI_Isendrecv mpi.h TOPORANK_HAS_ISENDRECV)
check_symbol_exists(MPI_Comm_idup_with_info mpi.h TOPORANK_HAS_IDUP_WITH_INFO)
check_symbol_exists(MPI_Session_init mpi.h TOPORANK_HAS_SESSIONS)
cmake_pop_check_state()

# MPI as the project's own C++ uses it.
add_library(toporank_mpi INTERFACE)
target_link_libraries(toporank_mpi INTERFACE MPI::MPI_C)
target_compile_definitions(toporank_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
foreach(feature LARGE_COUNT PERSISTENT_COLLECTIVES MPIX_COLLECTIVES PARTITIONED ISENDRECV
                IDUP_WITH_INFO SESSIONS)
  target_compile_definitions(toporank_mpi INTERFACE
    HAVE_${feature}=$<BOOL:${TOPORANK_HAS_${feature}}>)
endforeach()
