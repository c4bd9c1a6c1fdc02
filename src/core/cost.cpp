#include "core/cost.hpp"

#include <algorithm>
#include <array>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace toporank {
namespace {

constexpr std::array<std::string_view, 6> names{"switch", "node", "socket", "numa", "l3", "core"};
constexpr std::array members{&Distances::switches, &Distances::node, &Distances::socket,
                             &Distances::numa,     &Distances::l3,   &Distances::core};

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

Distances Distances::parse(std::string_view text) {
  std::array<std::optional<int>, names.size()> given;
  for (const std::string_view item : words(text, ", ")) {
    const auto pair = split(item, '=');
    const auto* name = std::find(names.begin(), names.end(), lower(pair.front()));
    const int value = pair.size() == 2 ? parse_number<int>(pair[1]).value_or(-1) : -1;
    if (name == names.end() || value < 0 || value > limits::distance) {
      fail(Fault::usage,
           "{} is not LEVEL=N, with a level among switch, node, socket, numa, l3 and core, and N "
           "from 0 to {}",
           excerpt(item), limits::distance);
    }
    given[name - names.begin()] = value;
  }
  Distances result;
  result.switches = 2 * given[1].value_or(result.node);
  int ceiling = 2 * limits::distance;
  for (size_t i = 0; i < names.size(); ++i) {
    int floor = 0;
    for (size_t j = i + 1; j < names.size(); ++j) floor = std::max(floor, given[j].value_or(0));
    if (given[i].value_or(floor) < floor) {
      fail(Fault::usage, "the distance of {} is less than that of a level inside it", names[i]);
    }
    ceiling = given[i].value_or(std::clamp(result.*members[i], floor, ceiling));
    result.*members[i] = ceiling;
  }
  return result;
}

std::vector<Weight> Distances::by_level(const Machine& machine) const {
  std::vector<Weight> result;
  for (const Level& level : machine.levels()) {
    result.push_back(level.kind == LevelKind::switches
                         ? node + Weight{switches - node} * level.tier
                         : this->*members[static_cast<int>(level.kind)]);
  }
  result.push_back(core);
  return result;
}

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
