# The library and the drop-in's constructors are linked statically, so that tests can reach the
# failure hook.
add_executable(mpi_tests main.cpp failure_test.cpp graph_test.cpp grid_test.cpp migration_test.cpp)
target_link_libraries(mpi_tests PRIVATE
  toporank_api toporank_reorder_${toporank_main_abi} $<TARGET_OBJECTS:toporank_objects> MPI::MPI_C GTest::gmock)

file(STRINGS ../environment environment REGEX "^[^#]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../environment)

function(add_mpi_test name)
  add_test(NAME mpi.${name} COMMAND ${PROJECT_BINARY_DIR}/testbed/pretend-mpiexec ${ARGN} $<TARGET_FILE:mpi_tests>)
  set_tests_properties(mpi.${name} PROPERTIES TIMEOUT 260 LABELS mpi
    ENVIRONMENT "PRETEND_TIMEOUT=240;${environment}")
endfunction()

add_mpi_test(one_rank 1)
add_mpi_test(two_ranks 2)
add_mpi_test(block 2,2)
add_mpi_test(uneven 3,2,2)
add_mpi_test(round_robin --cyclic 4,4)
add_mpi_test(oversubscribed 4,4,4,4)
add_mpi_test(bound_to_cores --sockets core 8)
add_mpi_test(bound_to_pairs --sockets pair 4)
add_mpi_test(unbound --sockets none 3,3)
