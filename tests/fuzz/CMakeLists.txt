toporank_layer(parsers SOURCES parsers.cpp USES toporank_formats toporank_hardware toporank_launchers toporank_runs)
if(TOPORANK_FUZZ)
  add_executable(fuzz main.cpp)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz OBJECT main.cpp)  # Only compiled, so that it cannot go stale.
endif()
target_link_libraries(fuzz PRIVATE toporank_parsers)
