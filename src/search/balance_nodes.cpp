#include <algorithm>
#include <map>

#include "model/random.hpp"
#include "search/best_partition.hpp"
#include "search/refiners.hpp"
#include "search/uplink_loads.hpp"
#include "search/windows.hpp"

namespace toporank {
namespace {

/// What the windows of one round need to know of the whole.
class Survey {
 public:
  Survey(const Objective& objective, const Partition& node_of, std::vector<size_t> layouts)
      : objective_(objective),
        graph_(objective.to_solve().traffic.graph()),
        node_of_(node_of),
        layouts_(std::move(layouts)),
        part_of_node_(objective.problem().machine.nodes().group_count(), -1) {
    const Graph ties = graph_.contracted(node_of, static_cast<int>(part_of_node_.size()));
    for (const size_t index : layouts_) {
      const SwitchLayout& layout = objective.layouts()[index];
      std::vector<Weight>& loads = loads_.emplace_back(layout.switch_count);
      ties.for_each_edge([&](int a, int b, Weight weight) {
        if (layout.switch_of_node[a] == layout.switch_of_node[b]) return;
        loads[layout.switch_of_node[a]] += weight;
        loads[layout.switch_of_node[b]] += weight;
      });
      peaks_.push_back(*std::max_element(loads.begin(), loads.end()));
    }
  }

  Surroundings around(const Window& window) {
    std::vector<int> nodes = window.outer_parts;
    const int own = static_cast<int>(nodes.size());
    for (int part = 0; part < own; ++part) part_of_node_[nodes[part]] = part;
    Surroundings outside{{0}, {}, {}};
    for (const Vertex v : window.outer_vertices) {
      graph_.for_each_arc(v, [&](Vertex u, Weight weight) {
        int& part = part_of_node_[node_of_[u]];
        if (part < 0) {
          part = static_cast<int>(nodes.size());
          nodes.push_back(node_of_[u]);
        }
        if (part >= own) outside.arcs.push_back({part, weight});
      });
      outside.first_arc.push_back(static_cast<int>(outside.arcs.size()));
    }
    for (const int node : nodes) part_of_node_[node] = -1;
    for (size_t i = 0; i < layouts_.size(); ++i)
      outside.uplinks.push_back(uplinks_above(nodes, own, i));
    return outside;
  }

 private:
  /// The switches above only foreign nodes are all one to the window.
  Uplinks uplinks_above(const std::vector<int>& nodes, int own, size_t nth) const {
    const size_t layout = layouts_[nth];
    Uplinks uplinks{{},
                    {0},
                    objective_.uplink_capacity(layout),
                    static_cast<double>(peaks_[nth]),
                    objective_.uplink_ceiling(layout)};
    std::map<int, int> renumbered;
    for (int part = 0; part < std::ssize(nodes); ++part) {
      const int above = objective_.layouts()[layout].switch_of_node[nodes[part]];
      if (part < own && renumbered.try_emplace(above, uplinks.loads.size()).second)
        uplinks.loads.push_back(loads_[nth][above]);
      uplinks.switch_of.push_back(renumbered[above]);
    }
    return uplinks;
  }

  const Objective& objective_;
  const Graph& graph_;
  const Partition& node_of_;
  std::vector<size_t> layouts_;
  std::vector<std::vector<Weight>> loads_;
  std::vector<Weight> peaks_;
  std::vector<int> part_of_node_;
};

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

Placement balance_nodes(const Objective& objective, const Placement& placement, Workers& workers) {
  const Problem& problem = objective.to_solve();
  const Level& nodes = problem.machine.nodes();
  if (problem.keep_nodes || nodes.group_count() < 3) return placement;
  PartitionProblem whole{problem.traffic.graph(), {}, problem.pin_first ? 0 : -1};
  for (int node = 0; node < nodes.group_count(); ++node) whole.sizes.push_back(nodes.size(node));
  Partition node_of(placement.size());
  for (Vertex v = 0; v < placement.size(); ++v) node_of[v] = nodes.group(placement.slot_of(v));

  const int width = widest_window(whole);
  // Each round may fall back on the one before, so several short ones end lower than one long.
  const Effort effort = objective.options().effort;
  const int rounds = (effort == Effort::fast       ? 1
                      : effort == Effort::standard ? 3
                                                   : 12) *
                     (whole.graph.edge_count() < small_graph_edges ? 4 : 1);
  const Schedule schedule{.sweeps = effort == Effort::high   ? 2000
                                    : effort == Effort::fast ? 300
                                                             : 450,
                          .heat = 0.12,
                          .balances = true};
  const Score score = objective.score(placement);
  // Where the least cut loads all nodes alike, annealing would only find it again.
  if (static_cast<double>(score.busiest_load()) * nodes.group_count() <
          2.03 * static_cast<double>(score.off_node) &&
      !problem.machine.knows_switches())
    return placement;
  const std::vector<size_t> layouts =
      objective.tightest_layouts(score.times, UplinkLoads::max_layouts);
  for (int round = 0; round < rounds; ++round) {
    const std::uint64_t seed = mix(objective.options().seed, round);
    std::vector<Window> windows = cover_with_windows(whole, node_of, width, seed);
    Survey survey(objective, node_of, layouts);
    std::vector<Task> tasks;
    for (Window& window : windows) {
      window.problem->outside = survey.around(window);
      if (whole.locked == window.outer_vertices.front()) window.problem->locked = 0;
      tasks.push_back(
          {window.problem, {.seed = seed, .start = window.start, .schedule = schedule}});
    }
    const std::vector<Partition> results = workers.run(tasks);
    for (size_t i = 0; i < windows.size(); ++i) windows[i].write_back(results[i], node_of);
  }
  return moved_into(node_of, nodes, placement);
}

}  // namespace toporank
