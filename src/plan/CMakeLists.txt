toporank_layer(plan SOURCES align.cpp plan.cpp settle.cpp USES toporank_mappers)
