#pragma once

#include <vector>

#include "model/machine.hpp"

namespace toporank {

/// One tier of switches above the nodes.
struct SwitchLayout {
  std::vector<int> switch_of_node;
  int switch_count = 0;
  /// That a switch has room for, which its uplinks are in proportion to.
  int nodes_per_switch = 0;
  int fewest_uplinks = 1;  ///< Unless the option `taper` says otherwise.
};

/// The machine's own tiers. If it has none, those that it may have: switches that each join a run
/// of nodes, in launch order or in the order of their names.
std::vector<SwitchLayout> plausible_layouts(const Machine& machine);

}  // namespace toporank
