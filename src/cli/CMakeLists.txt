find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(READ report.html.in REPORT_TEMPLATE)
file(READ report.css REPORT_STYLE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report.html.in report.css)
configure_file(report_template.hpp.in report_template.hpp @ONLY)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

toporank_layer(commands
  SOURCES check.cpp html_report.cpp inspect.cpp launch_summary.cpp manual.cpp map.cpp pictures.cpp run.cpp
          status.cpp summary.cpp
          child_process.cpp folder_listing.cpp folder_snapshot.cpp observed_run.cpp output_comparison.cpp
          path_redirection.cpp private_folder.cpp result_check.cpp run_comparison.cpp trial_runner.cpp
          tune.cpp verify.cpp working_copy.cpp
  USES toporank_advice toporank_runs nlohmann_json::nlohmann_json)
target_include_directories(toporank_commands PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(run.cpp PROPERTIES COMPILE_DEFINITIONS TOPORANK_BIN_TO_LIB="${bin_to_lib}")

add_executable(toporank_cli advisor_flags.cpp launch_flags.cpp main.cpp)
# Each of these compiles CLI11 anew, and runs for microseconds.
target_compile_options(toporank_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(toporank_cli PRIVATE toporank_commands CLI11::CLI11)
if(NOT TOPORANK_SANITIZE)
  # Loading libstdc++ takes longer than mapping a small job.
  target_link_options(toporank_cli PRIVATE -static-libstdc++ -static-libgcc)
endif()
target_compile_definitions(toporank_cli PRIVATE TOPORANK_VERSION="${PROJECT_VERSION}")
set_target_properties(toporank_cli PROPERTIES OUTPUT_NAME toporank EXPORT_NAME advisor
  INSTALL_RPATH_USE_LINK_PATH ON)
add_executable(toporank::advisor ALIAS toporank_cli)
