toporank_layer(runs
  SOURCES back_off.cpp chance.cpp choice.cpp closing_line.cpp job_folder.cpp learnt_command.cpp placer.cpp
          prospect.cpp receipt.cpp start_conditions.cpp started_alike.cpp trials.cpp world_order.cpp
          recording.cpp run_file.cpp stored_run.cpp workload.cpp
  USES toporank_plan toporank_hardware toporank_formats)
