toporank_layer(runtime
  SOURCES agreement.cpp announce.cpp channel.cpp dist_graph.cpp locate.cpp migrate.cpp
          rank_workers.cpp reorder.cpp whole_topology.cpp
  USES toporank_plan toporank_hardware toporank_mpi)
