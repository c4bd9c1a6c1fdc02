find_package(nlohmann_json REQUIRED)
toporank_layer(formats
  SOURCES adjacency_lists.cpp edge_collector.cpp graph_file.cpp
          layout_file.cpp matrix_labels.cpp matrix_market.cpp monitoring.cpp npy.cpp
          recording.cpp run_file.cpp
          slots.cpp snapshots.cpp table.cpp table_columns.cpp table_rows.cpp
          workload.cpp
  USES toporank_io)
target_link_libraries(toporank_formats PRIVATE nlohmann_json::nlohmann_json)
