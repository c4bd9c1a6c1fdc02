# Plain MPI programs that the system tests launch under the drop-in.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  # GCC takes Open MPI's MPI_UNWEIGHTED for an array of no size.
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wno-stringop-overread;-Wno-stringop-overflow>")
endif()

function(add_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

foreach(name callers calls_again habits lifetime order_free reads_rank talk traffic where world)
  add_program(${name} ${name}.c MPI::MPI_C Threads::Threads)
endforeach()

# These are preloaded into the launcher too.
foreach(name ARRAYS BYPASS COLLECTIVES FAST_CLOCK FULL_DISK LATE LIKE_DARSHAN PGAS READS_RANK WORLD_CALLS)
  add_library(guest_${name} SHARED guests.c)
  target_compile_definitions(guest_${name} PRIVATE ${name})
  target_link_libraries(guest_${name} PRIVATE ${CMAKE_DL_LIBS})
  toporank_never_sanitize(guest_${name})
endforeach()

add_library(counting_profiler SHARED counting_profiler.c)
target_link_libraries(counting_profiler PRIVATE MPI::MPI_C)
toporank_never_sanitize(counting_profiler)

foreach(preload pmpi reorder)
  add_program(four_ranks_${preload} ${PROJECT_SOURCE_DIR}/examples/four_ranks.c toporank::${preload})
endforeach()

# A program's own Scotch: the very library that we load, or beside our archive, Debian's 64-bit one.
foreach(name Scotch_IS_STATIC Scotch_INCLUDE_DIR Scotch_LINK_LIBRARIES)
  get_directory_property(${name} DIRECTORY ${PROJECT_SOURCE_DIR}/src/search DEFINITION ${name})
endforeach()
set(scotch64 /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/scotch-int64)
if(NOT Scotch_IS_STATIC)
  add_program(own_scotch own_scotch.c MPI::MPI_C ${Scotch_LINK_LIBRARIES})
  target_include_directories(own_scotch SYSTEM PRIVATE ${Scotch_INCLUDE_DIR})
elseif(EXISTS ${scotch64}/libscotch.so)
  add_program(own_scotch own_scotch.c MPI::MPI_C ${scotch64}/libscotch.so ${scotch64}/libscotcherr.so)
  target_include_directories(own_scotch SYSTEM PRIVATE /usr/include/scotch-int64)
endif()

if(TOPORANK_HAS_MPI_F08)
  foreach(binding MPIF_H USE_MPI USE_MPI_F08)
    add_program(fortran_${binding} caller.F90 MPI::MPI_Fortran)
    add_program(fortran_linked_${binding} caller.F90 toporank::reorder MPI::MPI_Fortran)
    add_program(fortran_world_${binding} world.F90 MPI::MPI_Fortran)
    foreach(program fortran_${binding} fortran_linked_${binding} fortran_world_${binding})
      target_compile_definitions(${program} PRIVATE ${binding})
    endforeach()
    set_target_properties(fortran_world_${binding} PROPERTIES Fortran_MODULE_DIRECTORY ${binding})
  endforeach()
  add_executable(fortran_module module_user.f90)
  target_link_libraries(fortran_module PRIVATE toporank::fortran MPI::MPI_Fortran)
endif()
