set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Plain MPI programs, for the drop-in.
foreach(name four_ranks halo stencil)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE MPI::MPI_C)
endforeach()

# Programs that call the library.
foreach(name heat3d mesh_halo)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE toporank::toporank)
endforeach()

if(TOPORANK_HAS_MPI_F08)
  add_executable(heat3d_fortran heat3d.f90)
  target_link_libraries(heat3d_fortran PRIVATE toporank::fortran)
endif()
