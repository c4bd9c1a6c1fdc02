find_package(rapidcheck REQUIRED)
add_executable(unit_tests collectives_test.cpp core_test.cpp graph_formats_test.cpp graph_test.cpp grid_test.cpp
                          hardware_test.cpp launchers_test.cpp objective_test.cpp parser_inputs_test.cpp
                          partition_test.cpp plan_test.cpp profile_test.cpp refiners_test.cpp started_alike_test.cpp back_off_test.cpp
                          run_record_test.cpp scotch_test.cpp)
target_link_libraries(unit_tests PRIVATE toporank_runs toporank_launchers toporank_parsers rapidcheck GTest::gmock_main)
set_source_files_properties(parser_inputs_test.cpp PROPERTIES
  COMPILE_DEFINITIONS FUZZ_INPUTS="${PROJECT_SOURCE_DIR}/tests/fuzz/inputs")
if(TOPORANK_WITH_ADVISOR)
  target_sources(unit_tests PRIVATE output_comparison_test.cpp)
  target_link_libraries(unit_tests PRIVATE toporank_commands)
endif()

add_test(NAME unit COMMAND unit_tests --gtest_brief=1)
set(cases 100)
if(TOPORANK_SANITIZE)
  set(cases 30)  # Each takes 25 times as long.
endif()
set_tests_properties(unit PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=1 max_success=${cases}"
  # With it, hwloc ignores HWLOC_XMLFILE.
  ENVIRONMENT_MODIFICATION "HWLOC_COMPONENTS=unset:")
