find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET yaml-0.1)
toporank_layer(hardware
  SOURCES fabric.cpp host_files.cpp host_list.cpp node_topology.cpp switch_files.cpp switches.cpp
          yaml.cpp
  USES toporank_io)
target_link_libraries(toporank_hardware PRIVATE PkgConfig::hwloc PkgConfig::libyaml)
