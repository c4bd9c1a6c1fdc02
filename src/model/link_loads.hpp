#pragma once

#include <algorithm>
#include <vector>

#include "model/options.hpp"
#include "model/switch_layouts.hpp"

namespace toporank {

/// The load of a full-duplex link, which is as busy as its busier direction.
struct Duplex {
  double out = 0;
  double in = 0;

  double peak() const { return std::max(out, in); }
};

/// Links of one kind, such as all network cards.
struct LinkSet {
  std::vector<Duplex> loads;
  double slowness;  ///< Its time for a byte, over a network card's.

  double time() const;
};

/// The times of the busiest links, in the bytes that a network card would move meanwhile.
struct Times {
  double cards = 0;
  double inside = 0;            ///< Of the links between sockets, and others inside a node.
  std::vector<double> uplinks;  ///< For each SwitchLayout, if its uplinks were not tapered.

  /// On a network that never limits.
  double flat() const { return std::max(cards, inside); }
};

/// What traffic puts on each link of a machine. The sets are the network cards, then one for each
/// level inside a node, then the uplinks of each layout.
class LinkLoads {
 public:
  /// `layouts` must outlive it. Each node begins with the load `background`.
  LinkLoads(const Machine& machine, const Options& options, double background,
            std::vector<const SwitchLayout*> layouts);

  /// Adds all of the traffic.
  void add(const Traffic& traffic, const Placement& placement);

  /// Adds traffic between two slots; negative amounts take it away. Calls before(set, link) ahead
  /// of each change.
  template <class Before>
  void add(Slot a, Slot b, Duplex flow, Before before) {
    if (add_below_switches(a, b, flow, before))
      add_to_uplinks(machine_.nodes().group(a), machine_.nodes().group(b), flow, before);
  }

  /// Calls visit(set, link) for each link that a slot's traffic may take.
  template <class Visit>
  void for_each_link_of(Slot slot, Visit visit) const {
    visit(0, card_of(slot));
    for (int set = 1; set < first_uplink_set(); ++set)
      visit(set, group_of(slot, machine_.node_depth() + set));
    for (int i = 0; i < std::ssize(layouts_); ++i)
      visit(first_uplink_set() + i, layouts_[i]->switch_of_node[machine_.nodes().group(slot)]);
  }

  std::vector<LinkSet>& sets() { return sets_; }
  int first_uplink_set() const { return machine_.depth() - machine_.node_depth() + 1; }
  Times times() const;

  /// A node's slots share out its cards in the order of the tree.
  int card_of(Slot slot) const {
    const Level& nodes = machine_.nodes();
    const int node = nodes.group(slot);
    if (cards_ == 1) return node;
    return node * cards_ + (index_of(slot) - nodes.first_slot[node]) * cards_ / nodes.size(node);
  }

 private:
  int group_of(Slot slot, int depth) const {
    return depth < machine_.depth() ? machine_.levels()[depth].group(slot) : index_of(slot);
  }

  template <class Before>
  void add_to(int set, int from, int to, Duplex flow, Before& before) {
    before(set, from);
    before(set, to);
    std::vector<Duplex>& loads = sets_[set].loads;
    loads[from].out += flow.out;
    loads[from].in += flow.in;
    loads[to].out += flow.in;
    loads[to].in += flow.out;
  }

  /// Returns whether the traffic leaves its node.
  template <class Before>
  bool add_below_switches(Slot a, Slot b, Duplex flow, Before& before) {
    for (int depth = machine_.node_depth();; ++depth) {
      if (group_of(a, depth) == group_of(b, depth)) continue;
      const int set = depth - machine_.node_depth();
      add_to(set, set == 0 ? card_of(a) : group_of(a, depth),
             set == 0 ? card_of(b) : group_of(b, depth), flow, before);
      return set == 0;
    }
  }

  template <class Before>
  void add_to_uplinks(int node, int other, Duplex flow, Before& before) {
    for (int i = 0; i < std::ssize(layouts_); ++i) {
      const std::vector<int>& above = layouts_[i]->switch_of_node;
      if (above[node] != above[other])
        add_to(first_uplink_set() + i, above[node], above[other], flow, before);
    }
  }

  const Machine& machine_;
  int cards_;
  std::vector<const SwitchLayout*> layouts_;
  std::vector<LinkSet> sets_;
};

}  // namespace toporank
