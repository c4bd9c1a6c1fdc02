#include "model/link_loads.hpp"

#include <bit>
#include <utility>

namespace toporank {
namespace {

/// The most that the numbers of two nodes under one switch differ by.
int widest_switch(const std::vector<const SwitchLayout*>& layouts) {
  int widest = 0;
  for (const SwitchLayout* layout : layouts) {
    std::vector<int> first(layout->switch_count, -1);
    for (int node = 0; node < std::ssize(layout->switch_of_node); ++node) {
      int& lowest = first[layout->switch_of_node[node]];
      if (lowest < 0) lowest = node;
      widest = std::max(widest, node - lowest);
    }
  }
  return widest;
}

}  // namespace

double LinkSet::time() const {
  double peak = 0;
  for (const Duplex& load : loads) peak = std::max(peak, load.peak());
  return peak * slowness;
}

LinkLoads::LinkLoads(const Machine& machine, const Options& options, double background,
                     std::vector<const SwitchLayout*> layouts)
    : machine_(machine), cards_(std::max(1, options.cards)), layouts_(std::move(layouts)) {
  // The distances say how much faster than the network the links inside a node are.
  const std::vector<Weight> distance = options.distances.by_level(machine);
  const auto network = static_cast<double>(std::max<Weight>(1, distance[machine.node_depth()]));
  const size_t nodes = machine.nodes().group_count();
  const double on_each_card = nodes > 1 ? background / cards_ : 0;
  sets_.push_back({std::vector<Duplex>(nodes * cards_, {on_each_card, on_each_card}), 1});
  for (int depth = machine.node_depth() + 1; depth <= machine.depth(); ++depth) {
    const int links =
        depth < machine.depth() ? machine.levels()[depth].group_count() : machine.slot_count();
    sets_.push_back({std::vector<Duplex>(links), static_cast<double>(distance[depth]) / network});
  }
  for (const SwitchLayout* layout : layouts_)
    sets_.push_back(
        {std::vector<Duplex>(layout->switch_count), 1.0 / (layout->nodes_per_switch * cards_)});
}

/// There are many layouts. A switch's load is that of its nodes less what stays among them, which
/// only edges between near nodes can, and those are first added up in a cache.
void LinkLoads::add(const Traffic& traffic, const Placement& placement) {
  struct Between {
    int node = 0;
    int other = 0;
    double both_ways = 0;
  };
  const Level& nodes = machine_.nodes();
  const int reach = widest_switch(layouts_);
  std::vector<Duplex> off_node(nodes.group_count());
  std::vector<Between> cache(
      std::min<size_t>(1 << 16, std::bit_ceil<size_t>(64 * nodes.group_count())));
  const auto flush = [&](const Between& between) {
    const double both = between.both_ways;
    for (int i = 0; both > 0 && i < std::ssize(layouts_); ++i) {
      const std::vector<int>& above = layouts_[i]->switch_of_node;
      if (above[between.node] != above[between.other]) continue;
      Duplex& load = sets_[first_uplink_set() + i].loads[above[between.node]];
      load = {load.out - both, load.in - both};
    }
  };
  auto unwatched = [](int, int) {};
  traffic.for_each_flow([&](Vertex u, Vertex v, double sent, double received) {
    const Slot a = placement.slot_of(u);
    const Slot b = placement.slot_of(v);
    if (!add_below_switches(a, b, {sent, received}, unwatched) || layouts_.empty()) return;
    off_node[nodes.group(a)] = {off_node[nodes.group(a)].out + sent,
                                off_node[nodes.group(a)].in + received};
    off_node[nodes.group(b)] = {off_node[nodes.group(b)].out + received,
                                off_node[nodes.group(b)].in + sent};
    const int node = std::min(nodes.group(a), nodes.group(b));
    const int other = std::max(nodes.group(a), nodes.group(b));
    if (other - node > reach) return;
    Between& between = cache[(static_cast<size_t>(node) * 67 + other) & (cache.size() - 1)];
    if (between.node != node || between.other != other)
      flush(std::exchange(between, {node, other}));
    between.both_ways += sent + received;
  });
  for (const Between& between : cache) flush(between);
  for (int i = 0; i < std::ssize(layouts_); ++i) {
    for (int node = 0; node < nodes.group_count(); ++node) {
      Duplex& load = sets_[first_uplink_set() + i].loads[layouts_[i]->switch_of_node[node]];
      load = {load.out + off_node[node].out, load.in + off_node[node].in};
    }
  }
}

Times LinkLoads::times() const {
  Times times{sets_.front().time(), 0, {}};
  for (int set = 1; set < first_uplink_set(); ++set)
    times.inside = std::max(times.inside, sets_[set].time());
  for (size_t set = first_uplink_set(); set < sets_.size(); ++set)
    times.uplinks.push_back(sets_[set].time());
  return times;
}

}  // namespace toporank
