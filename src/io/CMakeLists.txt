toporank_layer(io SOURCES output_files.cpp private_library.cpp text_file.cpp USES toporank_model)
target_link_libraries(toporank_io PRIVATE ${CMAKE_DL_LIBS})
