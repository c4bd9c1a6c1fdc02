toporank_layer(profile
  SOURCES chance.cpp choice.cpp job_folder.cpp receipt.cpp trials.cpp world_order.cpp
  USES toporank_plan toporank_hardware toporank_formats)
