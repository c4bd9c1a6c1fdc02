toporank_layer(refine
  SOURCES align.cpp balance_nodes.cpp bisection_order.cpp order_nodes.cpp relieve_links.cpp settle.cpp
  USES toporank_objective toporank_partition)
