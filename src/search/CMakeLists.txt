find_package(Scotch REQUIRED)
toporank_layer(search
  SOURCES anneal.cpp best_partition.cpp coarsening.cpp districts.cpp exact_bisection.cpp grid_recognition.cpp
          multilevel.cpp packing.cpp partition.cpp
          partition_table.cpp product_grid.cpp scotch.cpp scotch_library.cpp strips.cpp task.cpp
          tiles.cpp strain.cpp windows.cpp
          align.cpp balance_nodes.cpp bisection_order.cpp order_nodes.cpp relieve_links.cpp
  USES toporank_model Threads::Threads)
target_link_libraries(toporank_search PRIVATE toporank_io)
# Lets GCC make vector code of comparisons; it changes no result.
target_compile_options(toporank_search PRIVATE -fno-trapping-math)
set(scotch_sources scotch.cpp scotch_library.cpp)
set_source_files_properties(${scotch_sources} PROPERTIES INCLUDE_DIRECTORIES ${Scotch_INCLUDE_DIR})
if(Scotch_IS_STATIC)
  target_link_libraries(toporank_search PRIVATE ${Scotch_LINK_LIBRARIES})
else()
  include(ToporankPrivateLibrary)
  toporank_runtime_path(scotch_path ${Scotch_FOUND_LIBRARY})
  toporank_runtime_path(error_path ${Scotch_ERROR_LIBRARY})
  set_source_files_properties(${scotch_sources} PROPERTIES COMPILE_DEFINITIONS
    "TOPORANK_SCOTCH_PATH=\"${scotch_path}\";TOPORANK_SCOTCH_ERROR_PATH=\"${error_path}\"")
endif()
