toporank_layer(refine
  SOURCES align.cpp settle.cpp uplinks.cpp
  USES toporank_mappers)
