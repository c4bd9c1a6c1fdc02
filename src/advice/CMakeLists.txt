toporank_layer(advice
  SOURCES advice.cpp allocation.cpp diagnosis.cpp submachine.cpp
  USES toporank_plan toporank_hardware toporank_formats toporank_launchers)
