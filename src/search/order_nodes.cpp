#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>

#include "model/random.hpp"
#include "search/bisection_order.hpp"
#include "search/refiners.hpp"
#include "search/strain.hpp"

namespace toporank {
namespace {

using namespace presets::ordering;

/// The node that the contents of each node go to.
using Arrangement = std::vector<int>;

/// The traffic between the contents of the nodes.
struct NodeTraffic {
  Graph ties;
  std::vector<Load> totals;

  NodeTraffic(const Traffic& traffic, std::span<const int> node_of, int node_count)
      : ties(traffic.contracted(node_of, node_count)), totals(node_count) {
    for (int node = 0; node < node_count; ++node) {
      for (const Weight weight : ties.weights(node))
        totals[node].both += static_cast<double>(weight);
    }
    if (traffic.grid()) return;
    traffic.for_each_flow([&](Vertex u, Vertex v, double sent, double received) {
      totals[node_of[u]].surplus += sent - received;
      totals[node_of[v]].surplus -= sent - received;
    });
  }
};

Strain strain_under(const Objective& objective, const NodeTraffic& traffic,
                    const Arrangement& node_of) {
  LinkLoads network = objective.empty_network();
  traffic.ties.for_each_edge([&](int a, int b, Weight weight) {
    network.add_flow(node_of[a], node_of[b], {static_cast<double>(weight)});
  });
  // What two nodes behind one link send each other cancels in the sum of their surpluses.
  for (int contents = 0; contents < std::ssize(node_of); ++contents) {
    for (int set = 0; set < network.set_count(); ++set)
      network.add_to_link(network.link_of(node_of[contents], set),
                          {0, traffic.totals[contents].surplus});
  }
  return {objective, std::move(network)};
}

/// Anneals exchanges of the contents of equal nodes.
class NodeExchanges {
 public:
  NodeExchanges(const Objective& objective, const NodeTraffic& traffic,
                const std::vector<int>& shape, int pinned, const Arrangement& start)
      : objective_(objective),
        traffic_(traffic),
        shape_(shape),
        pinned_(pinned),
        strain_(strain_under(objective, traffic, start)),
        node_of_(start),
        contents_of_(start.size()) {
    for (int contents = 0; contents < node_count(); ++contents)
      contents_of_[node_of_[contents]] = contents;
  }

  /// Looks at about `visits` arcs.
  Arrangement anneal(std::int64_t visits, std::uint64_t seed) && {
    Random random(seed);
    Arrangement best = node_of_;
    double least_badness = strain_.badness();
    for (int epoch = 0; epoch < epochs && strain_.has_limiting_uplinks(); ++epoch) {
      strain_.take_stock();
      const double heat = first_heat * std::pow(last_heat / first_heat, epoch / (epochs - 1.0));
      for (std::int64_t left = visits / epochs; left > 0; --left) {
        const int a = random.below(node_count());
        const int b = partner_for(a, random);
        if (a == b || a == pinned_ || b == pinned_ || shape_[a] != shape_[b]) continue;
        left -= traffic_.ties.degree(a) + traffic_.ties.degree(b) + visits_per_exchange;
        const float luck = -std::log(static_cast<float>(1 + random.below(1024)) / 1025);
        if (weigh_exchange(a, b) < heat / node_count() * luck) exchange(a, b);
      }
      if (const double badness = strain_.badness(); badness < least_badness) {
        least_badness = badness;
        best = node_of_;
      }
    }
    assert(strain_.links().agrees_with(strain_under(objective_, traffic_, node_of_).links()));
    return best;
  }

 private:
  int node_count() const { return static_cast<int>(shape_.size()); }

  /// What lies next to one of its neighbours, or next to itself.
  int partner_for(int contents, Random& random) const {
    const int degree = traffic_.ties.degree(contents);
    const int anchor = degree == 0 || random.below(4) == 0
                           ? contents
                           : traffic_.ties.neighbours(contents)[random.below(degree)];
    const int reach = 1 << random.below(4);
    return contents_of_[std::clamp(node_of_[anchor] - reach + random.below(2 * reach + 1), 0,
                                   node_count() - 1)];
  }

  double weigh_exchange(int a, int b) {
    LinkLoads& links = strain_.links();
    links.begin_shift(node_of_[a], node_of_[b], traffic_.totals[a] - traffic_.totals[b]);
    traffic_.ties.for_each_arc(a, [&](int other, Weight weight) {
      if (other != b) links.add_partner(node_of_[other], static_cast<float>(weight));
    });
    traffic_.ties.for_each_arc(b, [&](int other, Weight weight) {
      if (other != a) links.add_partner(node_of_[other], -static_cast<float>(weight));
    });
    // The nodes' own links only trade loads.
    return strain_.of_shift(1);
  }

  void exchange(int a, int b) {
    strain_.links().make_shift();
    std::swap(contents_of_[node_of_[a]], contents_of_[node_of_[b]]);
    std::swap(node_of_[a], node_of_[b]);
  }

  [[maybe_unused]] const Objective& objective_;
  const NodeTraffic& traffic_;
  const std::vector<int>& shape_;
  int pinned_;
  Strain strain_;
  Arrangement node_of_;
  std::vector<int> contents_of_;
};

/// Lays the contents along the nodes, each on the next node of its shape.
Arrangement along(const std::vector<int>& contents, std::span<const int> nodes,
                  const std::vector<int>& shape, int pinned) {
  std::map<int, std::vector<int>> free;
  for (size_t i = nodes.size(); i-- > 0;) {
    if (nodes[i] != pinned) free[shape[nodes[i]]].push_back(nodes[i]);
  }
  Arrangement arrangement(contents.size(), pinned);
  for (const int each : contents) {
    if (each == pinned) continue;
    arrangement[each] = free[shape[each]].back();
    free[shape[each]].pop_back();
  }
  return arrangement;
}

/// The nodes by where their contents were launched, which keeps what was good about long runs.
std::vector<int> in_launch_order(const Problem& problem, const Placement& placement) {
  const Level& nodes = problem.machine.nodes();
  std::vector<double> mean_home(nodes.group_count());
  for (Vertex v = 0; v < placement.size(); ++v) {
    const int node = nodes.group(placement.slot_of(v));
    mean_home[node] += 1.0 * index_of(problem.launch.slot_of(v)) / nodes.size(node);
  }
  std::vector<int> order = first_numbers(nodes.group_count());
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return mean_home[a] < mean_home[b]; });
  return order;
}

}  // namespace

Placement order_nodes(const Search& search, const Placement& placement) {
  const Objective& objective = search.objective;
  const Problem& problem = search.problem();
  const Machine& machine = problem.machine;
  const Level& nodes = machine.nodes();
  if (problem.constraints.keeps_nodes || objective.layouts().empty()) return placement;
  const std::vector<int> node_of = nodes_of(placement, machine);
  const NodeTraffic traffic(objective.traffic(), node_of, nodes.group_count());
  const int pinned = problem.constraints.pins_first ? node_of[0] : -1;
  const std::vector<int> shape = machine.shapes()[machine.node_depth()];

  const Arrangement as_is = first_numbers(nodes.group_count());
  Arrangement best = as_is;
  Strain least = strain_under(objective, traffic, best);
  const double badness_before = least.badness();
  const auto consider = [&](Arrangement other) {
    Strain strain = strain_under(objective, traffic, other);
    if (strain.badness() >= least.badness()) return;
    best = std::move(other);
    least = std::move(strain);
  };

  if (least.has_limiting_uplinks())
    consider(along(in_launch_order(problem, placement), as_is, shape, pinned));
  if (least.has_limiting_uplinks() && search.presets.orders_by_bisection) {
    std::vector<int> line = order_by_name(machine.hosts());
    if (line.empty() || machine.knows_switches()) line = as_is;
    const Vertex first = pinned == line.front() ? pinned : -1;
    consider(along(bisection_order(traffic.ties, first, search.seed), line, shape, pinned));
  }
  const std::int64_t visits = std::int64_t{search.presets.order_visits_per_node} *
                              (machine.knows_switches() ? visits_for_known_layout : 1) *
                              std::min(nodes.group_count(), max_funded_nodes);
  consider(NodeExchanges(objective, traffic, shape, pinned, best).anneal(visits, search.seed));
  if (least.badness() > badness_before - least_gain) return placement;

  std::vector<Slot> slots(placement.size());
  for (Vertex v = 0; v < placement.size(); ++v)
    slots[v] = Slot{index_of(placement.slot_of(v)) - nodes.first_slot[node_of[v]] +
                    nodes.first_slot[best[node_of[v]]]};
  return Placement(std::move(slots));
}

}  // namespace toporank
