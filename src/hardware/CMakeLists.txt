include(ToporankPrivateLibrary)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED hwloc>=2.5)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET yaml-0.1)
toporank_layer(hardware
  SOURCES fabric.cpp host_files.cpp host_list.cpp hwloc_library.cpp hwloc_xml.cpp
          lattice.cpp node_hardware.cpp node_slots.cpp own_cpus.cpp processes.cpp switch_files.cpp switches.cpp yaml.cpp
  USES toporank_io)
target_link_libraries(toporank_hardware PRIVATE PkgConfig::libyaml)

# hwloc is loaded at run time, and not linked.
if(NOT EXISTS ${hwloc_LIBDIR}/libhwloc.so)
  message(FATAL_ERROR "hwloc is needed as a shared library, and ${hwloc_LIBDIR} has none.")
endif()
toporank_runtime_path(hwloc_path ${hwloc_LIBDIR}/libhwloc.so)
target_include_directories(toporank_hardware SYSTEM PRIVATE ${hwloc_INCLUDE_DIRS})
set_source_files_properties(hwloc_library.cpp PROPERTIES
  COMPILE_DEFINITIONS TOPORANK_HWLOC_PATH="${hwloc_path}")
