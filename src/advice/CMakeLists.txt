toporank_layer(advice
  SOURCES advice.cpp allocation.cpp dealing.cpp diagnosis.cpp given_placement.cpp host_turns.cpp
          job_hardware.cpp node_descriptions.cpp resolve_allocation.cpp shown_grid.cpp
          submachine.cpp this_job.cpp
  USES toporank_plan toporank_hardware toporank_formats toporank_launchers toporank_runs)
