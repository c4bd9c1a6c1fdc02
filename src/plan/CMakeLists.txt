toporank_layer(plan
  SOURCES constraints.cpp contest.cpp dims.cpp explain.cpp pipeline.cpp plan.cpp renumbered.cpp
          scramble.cpp
  USES toporank_mappers toporank_search)
