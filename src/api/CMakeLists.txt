toporank_layer(api
  SOURCES constructors.cpp entry.cpp fortran_bridge.cpp grids.cpp migration.cpp reports.cpp
  USES toporank_runtime_${toporank_main_abi})
target_include_directories(toporank_api PUBLIC ${PROJECT_SOURCE_DIR}/include)

add_library(toporank SHARED $<TARGET_OBJECTS:toporank_api>)
target_link_libraries(toporank PRIVATE toporank_api PUBLIC MPI::MPI_C)
target_link_options(toporank PRIVATE LINKER:--no-undefined)
toporank_export_only(toporank ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(toporank PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINKER_LANGUAGE CXX)
target_include_directories(toporank PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(toporank INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
add_library(toporank::toporank ALIAS toporank)

if(MPI_Fortran_FOUND)
  add_library(toporank_fortran STATIC ${PROJECT_SOURCE_DIR}/include/toporank/toporank.f90)
  set_target_properties(toporank_fortran PROPERTIES EXPORT_NAME fortran
    Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
  target_include_directories(toporank_fortran PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/modules>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/toporank>)
  # The installed package adds MPI's Fortran libraries where the project that finds it has Fortran.
  target_link_libraries(toporank_fortran PUBLIC toporank $<BUILD_INTERFACE:MPI::MPI_Fortran>)
  add_library(toporank::fortran ALIAS toporank_fortran)
endif()
