toporank_layer(io SOURCES output_files.cpp text_file.cpp USES toporank_core)
