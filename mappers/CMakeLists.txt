find_package(Scotch REQUIRED)
toporank_layer(mappers
  SOURCES anneal.cpp exact_bisection.cpp exhaustive.cpp grid_mapper.cpp grid_recognition.cpp job.cpp
          multisection.cpp part_table.cpp product_grid.cpp registry.cpp scotch.cpp search.cpp
          split.cpp strips.cpp tiling.cpp windows.cpp
  USES toporank_core Threads::Threads)
target_link_libraries(toporank_mappers PRIVATE Scotch::Static)
