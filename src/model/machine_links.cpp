#include "model/machine_links.hpp"

#include <algorithm>
#include <numeric>

namespace toporank {
namespace {

int cards_per_node(const Options& options) { return std::max(1, options.cards); }

/// It goes both ways, and only where there is another node.
void add_background(LinkLoads& links, const Machine& machine, double each_way) {
  if (machine.nodes().group_count() == 1) return;
  for (int link = 0; link < std::ssize(links.loads_of(0)); ++link)
    links.add_to_link(link, Load::of(each_way, each_way));
}

}  // namespace

std::vector<int> nodes_of(const Placement& placement, const Machine& machine) {
  std::vector<int> node_of(placement.size());
  for (Vertex v = 0; v < placement.size(); ++v)
    node_of[v] = machine.nodes().group(placement.slot_of(v));
  return node_of;
}

LinkLoads network_links(const Machine& machine, const Options& options, double background,
                        std::span<const SwitchLayout> layouts) {
  const int nodes = machine.nodes().group_count();
  const double slowness = 1.0 / cards_per_node(options);
  const std::vector<int> own_links = first_numbers(nodes);
  std::vector<LinkSet> sets{{own_links, nodes, slowness}};
  for (const SwitchLayout& layout : layouts)
    sets.push_back(
        {layout.switch_of_node, layout.switch_count, slowness / layout.nodes_per_switch});
  LinkLoads network(nodes, sets);
  add_background(network, machine, background);
  return network;
}

Times times_on(const LinkLoads& network) {
  Times times{.cards = network.time(0), .uplinks = {}};
  times.nodes = times.cards;
  const std::span<const Load> nodes = network.loads_of(0);
  times.mean_node = std::reduce(nodes.begin(), nodes.end()).peak() * network.slowness(0) /
                    static_cast<double>(nodes.size());
  for (int set = 1; set < network.set_count(); ++set) times.uplinks.push_back(network.time(set));
  return times;
}

NodeLinks::NodeLinks(const Machine& machine, const Options& options, double background)
    : machine_(machine) {
  const Level& nodes = machine.nodes();
  const int slots = machine.slot_count();
  const int per_node = cards_per_node(options);
  std::vector<int> card_of(slots);
  for (int slot = 0; slot < slots; ++slot) {
    const int node = nodes.group_of[slot];
    card_of[slot] = node * per_node + (slot - nodes.first_slot[node]) * per_node / nodes.size(node);
  }
  cards = LinkLoads(slots, std::vector{LinkSet{card_of, nodes.group_count() * per_node, 1}});
  add_background(cards, machine, background / per_node);

  // The distances say how much faster than the network the links inside a node are.
  const std::vector<Weight> distance = options.distances.by_level(machine);
  const auto slowness = [&](int depth) {
    return static_cast<double>(distance[depth]) /
           static_cast<double>(std::max<Weight>(1, distance[machine.node_depth()]));
  };
  std::vector<LinkSet> sets;
  for (int depth = machine.node_depth() + 1; depth < machine.depth(); ++depth) {
    const Level& level = machine.levels()[depth];
    sets.push_back({level.group_of, level.group_count(), slowness(depth)});
  }
  const std::vector<int> own_links = first_numbers(slots);
  sets.push_back({own_links, slots, slowness(machine.depth())});
  inside = LinkLoads(slots, sets);
}

void NodeLinks::add(const Traffic& traffic, const Placement& placement) {
  // Neighbours are near each other by number, where their slots may be anywhere.
  const std::vector<int> node_of = nodes_of(placement, machine_);
  std::vector<Load> off_node(placement.size());
  traffic.for_each_flow([&](Vertex u, Vertex v, double sent, double received) {
    if (node_of[u] == node_of[v])
      return inside.add_flow(index_of(placement.slot_of(u)), index_of(placement.slot_of(v)),
                             Load::of(sent, received));
    off_node[u] = off_node[u] + Load::of(sent, received);
    off_node[v] = off_node[v] + Load::of(received, sent);
  });
  for (Vertex v = 0; v < placement.size(); ++v)
    cards.add_to_link(cards.link_of(index_of(placement.slot_of(v)), 0), off_node[v]);
}

Times NodeLinks::added_to(Times times) const {
  times.cards = cards.time(0);
  for (int set = 0; set < inside.set_count(); ++set)
    times.inside = std::max(times.inside, inside.time(set));
  return times;
}

}  // namespace toporank
