toporank_layer(plan SOURCES align.cpp dims.cpp plan.cpp settle.cpp uplinks.cpp USES toporank_mappers)
