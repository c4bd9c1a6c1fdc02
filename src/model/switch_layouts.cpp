#include "model/switch_layouts.hpp"

#include <algorithm>
#include <array>

#include "model/link_loads.hpp"

namespace toporank {
namespace {

constexpr std::array<Leaves, 9> commonest_leaves{
    {{8}, {8, 4}, {12}, {16}, {16, 8}, {24}, {32}, {32, 16}, {64}}};

}  // namespace

std::vector<int> line_of_nodes(const Machine& machine, bool by_name) {
  return by_name ? order_by_name(machine.hosts()) : first_numbers(machine.nodes().group_count());
}

SwitchLayout layout_of(const Leaves& leaves, const Machine& machine) {
  const std::vector<int> line = line_of_nodes(machine, leaves.by_name);
  const int count = static_cast<int>(line.size());
  SwitchLayout layout{std::vector<int>(count), (count - 1 + leaves.skipped) / leaves.nodes + 1,
                      leaves.nodes, leaves.fewest_uplinks()};
  for (int i = 0; i < count; ++i)
    layout.switch_of_node[line[i]] = (i + leaves.skipped) / leaves.nodes;
  return layout;
}

std::vector<SwitchLayout> likely_layouts(const Machine& machine) {
  const Level& nodes = machine.nodes();
  std::vector<SwitchLayout> layouts;
  for (const Level& tier : std::span(machine.levels()).first(machine.node_depth())) {
    SwitchLayout layout{{}, tier.group_count(), 0};
    std::vector<int> nodes_under(tier.group_count());
    for (int node = 0; node < nodes.group_count(); ++node) {
      layout.switch_of_node.push_back(tier.group_of[nodes.first_slot[node]]);
      layout.nodes_per_switch =
          std::max(layout.nodes_per_switch, ++nodes_under[layout.switch_of_node.back()]);
    }
    layouts.push_back(std::move(layout));
  }
  if (machine.knows_switches()) return layouts;
  for (const bool by_name : {false, true}) {
    const auto count = std::ssize(line_of_nodes(machine, by_name));
    for (const Leaves& leaves : commonest_leaves) {
      if (2 * leaves.nodes <= count)
        layouts.push_back(layout_of({leaves.nodes, leaves.skipped, by_name}, machine));
    }
  }
  return layouts;
}

}  // namespace toporank
