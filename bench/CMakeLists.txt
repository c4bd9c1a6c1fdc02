set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(call_time call_time.cpp)
target_link_libraries(call_time PRIVATE toporank::toporank)

add_executable(steps steps.cpp)
target_link_libraries(steps PRIVATE toporank_runs)

add_executable(collectives collectives.c)
target_link_libraries(collectives PRIVATE MPI::MPI_C)

add_executable(counted_calls counted_calls.c)
target_link_libraries(counted_calls PRIVATE MPI::MPI_C)

add_executable(start_and_end start_and_end.c)
target_link_libraries(start_and_end PRIVATE MPI::MPI_C)

add_executable(ping_pong ping_pong.c)
target_link_libraries(ping_pong PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})

# The simulation builds this with SimGrid's compiler; building it here keeps it checked.
add_executable(simulated_halo simulated_halo.c)
target_link_libraries(simulated_halo PRIVATE MPI::MPI_C)
