# Tests of the built programs as users run them, one CTest entry for each file.
find_program(TOPORANK_PYTEST NAMES pytest-3 pytest REQUIRED)
if(NOT TOPORANK_WITH_ADVISOR)
  return()
endif()

foreach(name advisor allocation back_off collectives forwarding guest launch learning learnt_jobs manual network outputs
             package placed_world record reorder report samples slurm started_alike status tune verify watching whole_run)
  add_test(NAME system.${name}
    COMMAND ${TOPORANK_PYTEST} -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(system.${name} PROPERTIES TIMEOUT 900 LABELS system
    ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1"
    # A file whose tests are all skipped shows as skipped.
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()

# Tests beside it would starve TCP of the CPU, and its repeated segments would count as traffic.
set_tests_properties(system.collectives system.network PROPERTIES RUN_SERIAL ON)
# The demo configures the build folder again, from which the other installs.
set_tests_properties(system.manual system.package PROPERTIES RESOURCE_LOCK build_folder)
# The longest start first, also before CTest has timed them.
set_tests_properties(system.back_off system.learning system.manual system.verify PROPERTIES COST 100)
