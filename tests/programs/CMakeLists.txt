# Plain MPI programs that the system tests launch under the drop-in.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  # GCC takes Open MPI's MPI_UNWEIGHTED for an array of no size.
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wno-stringop-overread;-Wno-stringop-overflow>")
endif()

foreach(name callers traffic where)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE toporank_mpi)
endforeach()

add_library(counting_profiler SHARED counting_profiler.c)
target_link_libraries(counting_profiler PRIVATE MPI::MPI_C)

add_executable(four_ranks_linked ${PROJECT_SOURCE_DIR}/examples/four_ranks.c)
target_link_libraries(four_ranks_linked PRIVATE toporank::pmpi)

find_library(Scotch64_LIBRARY scotch PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/scotch-int64 NO_DEFAULT_PATH)
if(Scotch64_LIBRARY)
  cmake_path(GET Scotch64_LIBRARY PARENT_PATH scotch64_folder)
  add_executable(own_scotch own_scotch.c)
  target_include_directories(own_scotch SYSTEM PRIVATE /usr/include/scotch-int64)
  target_link_libraries(own_scotch PRIVATE MPI::MPI_C ${Scotch64_LIBRARY} ${scotch64_folder}/libscotcherr.so)
endif()

if(TOPORANK_HAS_MPI_F08)
  foreach(binding MPIF_H USE_MPI USE_MPI_F08)
    add_executable(fortran_${binding} caller.F90)
    target_compile_definitions(fortran_${binding} PRIVATE ${binding})
    target_link_libraries(fortran_${binding} PRIVATE MPI::MPI_Fortran)
  endforeach()
  add_executable(fortran_module module_user.f90)
  target_link_libraries(fortran_module PRIVATE toporank::fortran MPI::MPI_Fortran)
endif()
