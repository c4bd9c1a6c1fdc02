#include <algorithm>

#include "model/random.hpp"
#include "search/refiners.hpp"
#include "search/windows.hpp"

namespace toporank {
namespace {

/// `place_of_node` holds -1 for every node, before and after.
Surroundings around(const Window& window, const Graph& graph, const Partition& node_of,
                    const Strain& network, std::vector<int>& place_of_node) {
  std::vector<int> nodes = window.outer_parts;
  const int own = static_cast<int>(nodes.size());
  for (int part = 0; part < own; ++part) place_of_node[nodes[part]] = part;
  Surroundings outside{{0}, {}, {}, {}};
  for (const Vertex v : window.outer_vertices) {
    double surplus = 0;
    graph.for_each_flow(v, [&](Vertex u, double sent, double received) {
      surplus += sent - received;
      int& place = place_of_node[node_of[u]];
      if (place < 0) {
        place = static_cast<int>(nodes.size());
        nodes.push_back(node_of[u]);
      }
      if (place >= own) outside.arcs.push_back({place, static_cast<float>(sent + received)});
    });
    outside.first_arc.push_back(static_cast<int>(outside.arcs.size()));
    outside.surplus.push_back(surplus);
  }
  for (const int node : nodes) place_of_node[node] = -1;
  outside.network = network.restricted(nodes, own);
  return outside;
}

/// Among very many nodes the busiest are a few outliers, and only their surroundings need work.
std::vector<Window> choose_windows(const Search& search, const PartitionProblem& whole,
                                   const Partition& node_of, const LinkLoads& links,
                                   std::uint64_t seed) {
  const int most = search.presets.max_balanced_nodes;
  if (whole.part_count() <= most)
    return cover_with_windows(whole, node_of, widest_window(whole), seed);
  std::vector<int> busiest_first = first_numbers(whole.part_count());
  std::ranges::stable_sort(busiest_first, std::greater(),
                           [&](int node) { return links.load(node).peak(); });
  return windows_around(whole, node_of, busiest_first, presets::balancing::nodes_around_outlier,
                        most);
}

Partition anneal_windows(const Search& search, const PartitionProblem& whole, Partition node_of,
                         const Strain& network, std::uint64_t seed) {
  const Strain tightest = network.tightest();
  std::vector<int> scratch(whole.part_count(), -1);
  std::vector<Window> windows = choose_windows(search, whole, node_of, network.links(), seed);
  std::vector<Task> tasks;
  for (Window& window : windows) {
    window.problem->outside = around(window, *whole.graph, node_of, tightest, scratch);
    if (whole.locked == window.outer_vertices.front()) window.problem->locked = 0;
    tasks.push_back({window.problem,
                     {.seed = seed, .start = window.start, .schedule = search.presets.balance}});
  }
  const std::vector<Partition> results = search.workers.run(tasks);
  for (size_t i = 0; i < windows.size(); ++i) windows[i].write_back(results[i], node_of);
  return node_of;
}

/// Those who stay keep their slots, and those who arrive take the ones that have been left.
Placement moved_into(const Partition& node_of, const Level& nodes, const Placement& placement) {
  std::vector<std::vector<Slot>> vacant(nodes.group_count());
  std::vector<Slot> slots(placement.size());
  for (Vertex v = 0; v < placement.size(); ++v) {
    slots[v] = placement.slot_of(v);
    if (nodes.group(slots[v]) != node_of[v]) vacant[nodes.group(slots[v])].push_back(slots[v]);
  }
  for (Vertex v = 0; v < placement.size(); ++v) {
    if (nodes.group(slots[v]) == node_of[v]) continue;
    slots[v] = vacant[node_of[v]].back();
    vacant[node_of[v]].pop_back();
  }
  return Placement(std::move(slots));
}

}  // namespace

Placement balance_nodes(const Search& search, const Placement& placement) {
  const Objective& objective = search.objective;
  const Problem& problem = search.problem();
  const Level& nodes = problem.machine.nodes();
  if (problem.constraints.keeps_nodes || nodes.group_count() < 2) return placement;
  PartitionProblem whole{SharedGraph::borrowing(objective.traffic().graph()),
                         {},
                         problem.constraints.pins_first ? 0 : -1};
  for (int node = 0; node < nodes.group_count(); ++node) whole.sizes.push_back(nodes.size(node));
  Partition node_of = nodes_of(placement, problem.machine);
  Strain network(objective, objective.network_under(node_of));

  // A start that the first round cannot better has a structure that annealing only spoils.
  int idle = search.presets.idle_balance_rounds / 2;
  for (int round = 0;
       round < search.presets.balance_rounds && idle < search.presets.idle_balance_rounds;
       ++round) {
    Partition next = anneal_windows(search, whole, node_of, network, mix(search.seed, round));
    Strain after(objective, objective.network_under(next));
    const double progress = network.badness() - after.badness();
    idle = progress > presets::balancing::least_progress ? 0 : idle + 1;
    // A window sees only some layouts, and not what the others do meanwhile.
    if (progress < 0) continue;
    node_of = std::move(next);
    network = std::move(after);
  }
  return moved_into(node_of, nodes, placement);
}

}  // namespace toporank
