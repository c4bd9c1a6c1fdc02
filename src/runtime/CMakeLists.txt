find_package(cereal REQUIRED)

foreach(abi IN LISTS toporank_abis)
  toporank_layer(runtime_${abi}
    SOURCES agreement.cpp announce.cpp channel.cpp dist_graph.cpp locate.cpp migrate.cpp
            rank_workers.cpp reorder.cpp whole_topology.cpp world.cpp
    USES toporank_plan toporank_hardware toporank_mpi_${abi} cereal::cereal)
  toporank_lint_once(toporank_runtime_${abi} ${abi})
endforeach()
