toporank_layer(mappers
  SOURCES exhaustive.cpp multisection.cpp table.cpp tiling.cpp
  USES toporank_search)
