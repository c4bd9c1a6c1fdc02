#pragma once

#include "search/search.hpp"

/// The steps that improve a whole placement. Each keeps a pinned vertex in its slot, once the first
/// has put it there, and keeps each vertex's node if the problem says so.
namespace toporank {

using Refiner = Placement (*)(const Search& search, const Placement& placement);

/// Exchanges equal subtrees, at no change in cost, to leave as many vertices at home as a greedy
/// matching can.
Placement align(const Search& search, const Placement& placement);

/// The same below the nodes, whose order matters to time.
Placement align_inside_nodes(const Search& search, const Placement& placement);

/// Exchanges the contents of equal nodes, so that little crosses the uplinks of each switch layout.
Placement order_nodes(const Search& search, const Placement& placement);

/// Anneals which vertices share a node, to relieve the busiest nodes and uplinks. It leaves the
/// order inside the nodes to be found again.
Placement balance_nodes(const Search& search, const Placement& placement);

/// Swaps vertices inside their nodes, to relieve the busiest cards and links between sockets.
Placement relieve_links(const Search& search, const Placement& placement);

}  // namespace toporank
