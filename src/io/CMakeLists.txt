toporank_layer(io
  SOURCES folders.cpp input_guard.cpp output_files.cpp private_library.cpp text_file.cpp
  USES toporank_model)
target_link_libraries(toporank_io PRIVATE ${CMAKE_DL_LIBS})
