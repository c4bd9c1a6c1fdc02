find_package(GTest REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
if(NOT TOPORANK_SANITIZE)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)  # Tests spend their time in the product.
endif()

add_subdirectory(unit)
if(TOPORANK_WITH_MPI)
  add_subdirectory(mpi)
  add_subdirectory(programs)
  add_subdirectory(system)
endif()
