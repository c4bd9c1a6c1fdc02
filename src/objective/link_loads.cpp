#include "objective/link_loads.hpp"

#include <bit>
#include <utility>

namespace toporank {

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

void LinkLoads::add(const Traffic& traffic, const Placement& placement) {
  // There are many layouts, so what goes between the same two nodes is first added up in a cache.
  struct Between {
    int node = 0;
    int other = 0;
    Duplex flow;
  };
  const Level& nodes = machine_.nodes();
  std::vector<Between> cache(
      std::min<size_t>(1 << 16, std::bit_ceil<size_t>(64 * nodes.group_count())));
  auto unwatched = [](int, int) {};
  const auto flush = [&](const Between& between) {
    if (between.node != between.other)
      add_to_uplinks(between.node, between.other, between.flow, unwatched);
  };
  traffic.for_each_flow([&](Vertex u, Vertex v, double sent, double received) {
    const Slot a = placement.slot_of(u);
    const Slot b = placement.slot_of(v);
    if (!add_below_switches(a, b, {sent, received}, unwatched) || layouts_.empty()) return;
    const int node = std::min(nodes.group(a), nodes.group(b));
    const int other = std::max(nodes.group(a), nodes.group(b));
    if (node != nodes.group(a)) std::swap(sent, received);
    Between& between = cache[(static_cast<size_t>(node) * 67 + other) & (cache.size() - 1)];
    if (between.node != node || between.other != other)
      flush(std::exchange(between, {node, other, {}}));
    between.flow.out += sent;
    between.flow.in += received;
  });
  for (const Between& between : cache) flush(between);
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
