toporank_layer(plan
  SOURCES dims.cpp plan.cpp renumbered.cpp
  USES toporank_mappers toporank_search)
