#pragma once

#include <vector>

#include "model/machine.hpp"

namespace toporank {

/// Leaf switches that each join so many consecutive nodes, as a machine may have them.
struct Leaves {
  static constexpr int fewest_nodes = 8;
  static constexpr int most_nodes = 64;

  int nodes;
  int skipped = 0;       ///< The nodes of the first switch that the job lacks.
  bool by_name = false;  ///< Consecutive in the order of their names, and not in launch order.

  /// Switches are built with four uplinks or more. Only a pod, which a job gets whole, has fewer.
  int fewest_uplinks() const { return skipped == 0 ? 1 : 4; }
  bool operator==(const Leaves&) const = default;
};

/// The nodes in the order along which such switches lie. Empty if that is by name, and the names
/// say no more than launch order.
std::vector<int> line_of_nodes(const Machine& machine, bool by_name);

/// One tier of switches above the nodes.
struct SwitchLayout {
  std::vector<int> switch_of_node;
  int switch_count = 0;
  /// That a switch has room for, which its uplinks are in proportion to.
  int nodes_per_switch = 0;
  int fewest_uplinks = 1;  ///< Unless the option `taper` says otherwise.
};

SwitchLayout layout_of(const Leaves& leaves, const Machine& machine);

/// The machine's own tiers. If it has none, the commonest of the leaves that it may have.
std::vector<SwitchLayout> likely_layouts(const Machine& machine);

}  // namespace toporank
