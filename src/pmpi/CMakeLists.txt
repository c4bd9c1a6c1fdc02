toporank_layer(pmpi
  SOURCES completion.cpp constructors.cpp guard.cpp handles.cpp interpose.cpp lifecycle.cpp
          peers.cpp recorder.cpp recording.cpp traffic_calls.cpp watchful_calls.cpp
  USES toporank_runtime toporank_formats ${CMAKE_DL_LIBS})

toporank_shared_library(toporank_pmpi_shared pmpi ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(toporank_pmpi_shared PROPERTIES OUTPUT_NAME toporank_pmpi EXPORT_NAME pmpi)
# A Fortran program calls none of its names directly, and the linker would drop it as unneeded.
target_link_options(toporank_pmpi_shared INTERFACE LINKER:--no-as-needed)
add_library(toporank::pmpi ALIAS toporank_pmpi_shared)
