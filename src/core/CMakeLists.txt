toporank_layer(core
  SOURCES cost.cpp graph.cpp grid.cpp machine.cpp options.cpp text.cpp
  USES fmt::fmt)
