toporank_layer(model
  SOURCES collective_algorithms.cpp collective_messages.cpp collective_rules.cpp distances.cpp
          fmt.cpp graph.cpp grid.cpp machine.cpp options.cpp run_record.cpp run_traffic.cpp text.cpp
          wire_load.cpp cost.cpp leaf_survey.cpp link_loads.cpp machine_links.cpp
          objective.cpp switch_layouts.cpp)
# Only fmt's headers: fmt.cpp stands in for its library.
get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(toporank_model SYSTEM PUBLIC ${fmt_headers})
