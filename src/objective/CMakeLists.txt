toporank_layer(objective
  SOURCES cost.cpp
  USES toporank_model)
