toporank_layer(model
  SOURCES distances.cpp fmt.cpp graph.cpp grid.cpp machine.cpp options.cpp text.cpp)
# Only fmt's headers: fmt.cpp stands in for its library.
get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(toporank_model SYSTEM PUBLIC ${fmt_headers})
