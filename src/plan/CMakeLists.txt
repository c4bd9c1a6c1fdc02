toporank_layer(plan SOURCES align.cpp dims.cpp plan.cpp settle.cpp USES toporank_mappers)
