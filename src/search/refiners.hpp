#pragma once

#include "model/objective.hpp"
#include "search/task.hpp"

/// The steps that improve a whole placement. Each keeps a pinned vertex in its slot, once the first
/// has put it there, and keeps each vertex's node if the problem says so.
namespace toporank {

using Refiner = Placement (*)(const Objective& objective, const Placement& placement,
                              Workers& workers);

/// A refiner's work as a multiple of what it does under `effort=fast`.
constexpr int scaled_by(Effort effort, int at_most) {
  if (effort == Effort::fast) return 1;
  return effort == Effort::standard ? 4 : at_most;
}

/// Exchanges equal subtrees, at no change in cost, to leave as many vertices at home as a greedy
/// matching can.
Placement align(const Objective& objective, const Placement& placement, Workers& workers);

/// The same below the nodes, whose order matters to time.
Placement align_inside_nodes(const Objective& objective, const Placement& placement,
                             Workers& workers);

/// For the objective `cost`. Breaks ties with swaps that cost nothing: first to lighten the busiest
/// node, then to send vertices home.
Placement settle(const Objective& objective, const Placement& placement, Workers& workers);

/// Anneals which vertices share a node, to lighten the busiest. It leaves the order inside the
/// nodes to be found again.
Placement balance_nodes(const Objective& objective, const Placement& placement, Workers& workers);

/// Exchanges the contents of equal nodes, so that little crosses the uplinks of each switch layout.
Placement order_nodes(const Objective& objective, const Placement& placement, Workers& workers);

/// Swaps single vertices to relieve the busiest links of every kind, in their busier direction.
Placement relieve_links(const Objective& objective, const Placement& placement, Workers& workers);

}  // namespace toporank
