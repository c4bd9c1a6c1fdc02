#pragma once

#include <vector>

#include "model/distances.hpp"
#include "model/machine_links.hpp"
#include "model/placement.hpp"
#include "model/traffic.hpp"

namespace toporank {

/// What a placement costs, and how long its exchange is predicted to take. Traffic is in the
/// graph's units.
struct Score {
  Cost cost = 0;
  std::vector<Weight> traffic;    ///< Indexed by Machine::parting_level().
  Weight off_node = 0;            ///< All traffic between nodes.
  std::vector<Weight> node_load;  ///< The off-node traffic into and out of each node.
  int busiest_node = 0;

  // Set by Objective::score().
  Times times{};
  double speedup = 1;        ///< Over launch order: the geometric mean on the plausible networks.
  double least_speedup = 1;  ///< On the least favourable of them.
  double sure_speedup = 1;   ///< Without the switches that are only guessed.

  Weight busiest_load() const { return node_load.empty() ? 0 : node_load[busiest_node]; }
};

Score score(const Graph& graph, const Machine& machine, const Distances& distances,
            const Placement& placement);

/// Needs no stored edges, and is several times quicker.
Score score(const Grid& grid, const Machine& machine, const Distances& distances,
            const Placement& placement);

inline Score score(const Traffic& traffic, const Machine& machine, const Distances& distances,
                   const Placement& placement) {
  return traffic.grid() ? score(*traffic.grid(), machine, distances, placement)
                        : score(traffic.graph(), machine, distances, placement);
}

/// The share of `before` that is saved; negative for a loss.
inline double saving(Cost before, Cost after) {
  return before == 0 ? 0 : static_cast<double>(before - after) / static_cast<double>(before);
}

}  // namespace toporank
