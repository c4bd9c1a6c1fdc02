toporank_layer(objective
  SOURCES cost.cpp link_loads.cpp objective.cpp switch_layouts.cpp
  USES toporank_model)
