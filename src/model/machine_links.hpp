#pragma once

#include "model/link_loads.hpp"
#include "model/options.hpp"
#include "model/placement.hpp"
#include "model/switch_layouts.hpp"
#include "model/traffic.hpp"

/// The links that a machine has, and what a placement puts on them.
namespace toporank {

/// The times of the busiest links, in the bytes that a network card would move meanwhile.
struct Times {
  double cards = 0;
  double inside = 0;            ///< Of the links between sockets, and others inside a node.
  std::vector<double> uplinks;  ///< For each SwitchLayout, if its uplinks were not tapered.
  double nodes = 0;             ///< What `cards` would be if each node's cards shared alike,
  double mean_node = 0;         ///< and if all nodes did.

  /// On a network that never limits.
  double flat() const { return std::max(cards, inside); }
};

std::vector<int> nodes_of(const Placement& placement, const Machine& machine);

/// The network, whose places are the nodes. Set 0 has a link for each node, which stands for all of
/// its cards and begins with the load `background`. The uplinks of each layout follow.
LinkLoads network_links(const Machine& machine, const Options& options, double background,
                        std::span<const SwitchLayout> layouts);

/// The times on the network, if nothing inside the nodes limits.
Times times_on(const LinkLoads& network);

/// The links below the network, whose places are the slots.
class NodeLinks {
 public:
  NodeLinks(const Machine& machine, const Options& options, double background);

  void add_flow(Slot a, Slot b, Load flow) {
    const Level& nodes = machine_.nodes();
    (nodes.group(a) == nodes.group(b) ? inside : cards).add_flow(index_of(a), index_of(b), flow);
  }
  void add(const Traffic& traffic, const Placement& placement);

  /// The network's times, with those of these links.
  Times added_to(Times times) const;

  /// They carry what leaves the node. Its slots share them out in the order of the tree.
  LinkLoads cards;
  /// They carry what stays in the node. There is a set for each level, and one for the slots.
  LinkLoads inside;

 private:
  const Machine& machine_;
};

}  // namespace toporank
