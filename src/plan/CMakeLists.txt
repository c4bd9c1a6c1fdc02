toporank_layer(plan
  SOURCES dims.cpp plan.cpp
  USES toporank_mappers toporank_refine)
