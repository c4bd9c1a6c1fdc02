toporank_layer(launchers
  SOURCES binding_wrapper.cpp cray.cpp flux.cpp formats.cpp hydra.cpp intel.cpp launchers.cpp
          machine_file.cpp openmpi.cpp slurm.cpp
  USES toporank_hardware)
