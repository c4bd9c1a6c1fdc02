#include "model/cost.hpp"

#include <algorithm>
#include <utility>

namespace toporank {
namespace {

/// Completes a score of which `traffic` and `node_load` are filled in.
Score totalled(Score result, const Machine& machine, const Distances& distances) {
  const std::vector<Weight> distance = distances.by_level(machine);
  for (int level = 0; level <= machine.depth(); ++level) {
    result.cost += Cost{result.traffic[level]} * distance[level];
    if (level <= machine.node_depth()) result.off_node += result.traffic[level];
  }
  const auto& load = result.node_load;
  result.busiest_node = static_cast<int>(std::max_element(load.begin(), load.end()) - load.begin());
  return result;
}

Score empty_score(const Machine& machine) {
  return {0, std::vector<Weight>(machine.depth() + 1), 0,
          std::vector<Weight>(machine.nodes().group_count())};
}

}  // namespace

Score score(const Graph& graph, const Machine& machine, const Distances& distances,
            const Placement& placement) {
  const Level& nodes = machine.nodes();
  Score result = empty_score(machine);
  graph.for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    const Slot a = placement.slot_of(u);
    const Slot b = placement.slot_of(v);
    const int level = machine.parting_level(a, b);
    result.traffic[level] += weight;
    if (level > machine.node_depth()) return;
    result.node_load[nodes.group(a)] += weight;
    result.node_load[nodes.group(b)] += weight;
  });
  return totalled(std::move(result), machine, distances);
}

Score score(const Grid& grid, const Machine& machine, const Distances& distances,
            const Placement& placement) {
  // One level at a time, with each cell's group at hand, the loops over a run become vector code.
  Score result = empty_score(machine);
  std::vector<int> groups(grid.cell_count());
  std::vector<Weight> loads(grid.cell_count());
  Weight cut_above = 0;
  for (int depth = 0; depth < machine.depth(); ++depth) {
    for (Vertex v = 0; v < grid.cell_count(); ++v)
      groups[v] = machine.levels()[depth].group(placement.slot_of(v));
    Weight cut = 0;
    grid.for_each_run([&](Vertex u, Vertex v, int length, Weight weight) {
      const int* from = groups.data() + u;
      const int* to = groups.data() + v;
      int parted = 0;
      for (int i = 0; i < length; ++i) parted += from[i] != to[i];
      cut += parted * weight;
      if (depth != machine.node_depth() || parted == 0) return;
      for (Weight* load : {loads.data() + u, loads.data() + v}) {
        for (int i = 0; i < length; ++i) load[i] += weight & -Weight{from[i] != to[i]};
      }
    });
    result.traffic[depth] = cut - std::exchange(cut_above, cut);
    for (Vertex v = 0; depth == machine.node_depth() && v < grid.cell_count(); ++v)
      result.node_load[groups[v]] += loads[v];
  }
  result.traffic.back() = grid.total_weight() - cut_above;
  return totalled(std::move(result), machine, distances);
}

}  // namespace toporank
