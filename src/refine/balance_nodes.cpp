#include <algorithm>
#include <numeric>

#include "model/random.hpp"
#include "partition/windows.hpp"
#include "refine/refiners.hpp"

namespace toporank {
namespace {

struct Round {
  int width;
  Schedule schedule;
  int repeats;
};

std::vector<Round> rounds_for(Effort effort) {
  const int scale = scaled_by(effort, 40);
  return {{64, {250 * scale, 0.04, true}, 1}, {8, {150, 0.03, true}, scale}};
}

/// Edges that leave a window load its parts too, and the pinned vertex stays.
void add_surroundings(Window& window, const PartitionProblem& whole) {
  PartitionProblem& inner = *window.split;
  for (Vertex v = 0; v < inner.graph.vertex_count(); ++v) {
    const auto all = whole.graph.weights(window.outer_vertices[v]);
    const auto inside = inner.graph.weights(v);
    inner.outside.push_back(std::reduce(all.begin(), all.end()) -
                            std::reduce(inside.begin(), inside.end()));
    if (window.outer_vertices[v] == whole.locked) inner.locked = v;
  }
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

Placement balance_nodes(const Objective& objective, const Placement& placement, Workers& workers) {
  const Problem& problem = objective.to_solve();
  const Level& nodes = problem.machine.nodes();
  if (problem.keep_nodes || nodes.group_count() < 3) return placement;
  PartitionProblem whole{problem.traffic.graph(), {}, problem.pin_first ? 0 : -1};
  for (int node = 0; node < nodes.group_count(); ++node) whole.sizes.push_back(nodes.size(node));
  Partition node_of(placement.size());
  for (Vertex v = 0; v < placement.size(); ++v) node_of[v] = nodes.group(placement.slot_of(v));

  std::uint64_t seed = objective.options().seed;
  for (const Round& round : rounds_for(objective.options().effort)) {
    for (int repeat = 0; repeat < round.repeats; ++repeat) {
      seed = mix(seed);
      std::vector<Window> windows =
          cover_with_windows(whole, node_of, std::min(round.width, widest_window(whole)), seed);
      std::vector<Task> tasks;
      for (Window& window : windows) {
        add_surroundings(window, whole);
        tasks.push_back(
            {window.split, {.seed = seed, .start = window.start, .schedule = round.schedule}});
      }
      const std::vector<Partition> results = workers.run(tasks);
      for (size_t i = 0; i < windows.size(); ++i) windows[i].write_back(results[i], node_of);
    }
  }
  return moved_into(node_of, nodes, placement);
}

}  // namespace toporank
