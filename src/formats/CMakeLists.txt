find_package(nlohmann_json REQUIRED)
toporank_layer(formats
  SOURCES adjacency_lists.cpp edge_collector.cpp graph_file.cpp
          layout_file.cpp matrix_labels.cpp matrix_market.cpp monitoring.cpp npy.cpp
          slots.cpp table.cpp table_columns.cpp table_rows.cpp
  USES toporank_io)
target_link_libraries(toporank_formats PRIVATE nlohmann_json::nlohmann_json)
