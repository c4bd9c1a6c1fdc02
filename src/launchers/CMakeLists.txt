toporank_layer(launchers
  SOURCES cray.cpp flux.cpp hydra.cpp intel.cpp launchers.cpp openmpi.cpp slurm.cpp writers.cpp
  USES toporank_io)
