#pragma once

#include <string_view>
#include <vector>

#include "core/graph.hpp"
#include "core/grid.hpp"
#include "core/machine.hpp"
#include "core/placement.hpp"

namespace toporank {

/// Weight x distance. Recorded bytes times a distance can pass 64 bits.
__extension__ using Cost = __int128;

/// What a unit of weight costs between two ranks, by the highest level that parts them.
struct Distances {
  int switches = 200;  ///< Each further tier adds the step from `node` to this.
  int node = 100;
  int socket = 10;
  int numa = 4;
  int l3 = 2;
  int core = 1;

  /// Reads "node=50,socket=5". Levels left out keep their default as far as the order allows.
  static Distances parse(std::string_view text);

  /// Indexed by Machine::parting_level().
  std::vector<Weight> by_level(const Machine& machine) const;
};

/// What a placement costs. Traffic is in the graph's units.
struct Score {
  Cost cost = 0;
  std::vector<Weight> traffic;    ///< Indexed by Machine::parting_level().
  Weight off_node = 0;            ///< All traffic between nodes.
  std::vector<Weight> node_load;  ///< The off-node traffic into and out of each node.
  int busiest_node = 0;

  Weight busiest_load() const { return node_load.empty() ? 0 : node_load[busiest_node]; }

  bool better_than(const Score& other) const {
    return cost != other.cost ? cost < other.cost : busiest_load() < other.busiest_load();
  }
};

Score score(const Graph& graph, const Machine& machine, const Distances& distances,
            const Placement& placement);

/// Needs no stored edges, and is several times quicker.
Score score(const Grid& grid, const Machine& machine, const Distances& distances,
            const Placement& placement);

/// The share of `before` that is saved; negative for a loss.
inline double saving(Cost before, Cost after) {
  return before == 0 ? 0 : static_cast<double>(before - after) / static_cast<double>(before);
}

}  // namespace toporank
