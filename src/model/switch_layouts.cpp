#include "model/switch_layouts.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace toporank {
namespace {

/// Switches that each join so many consecutive nodes.
struct Leaves {
  int nodes;
  int skipped;  ///< The nodes of the first switch that the job lacks.
  int fewest_uplinks;
};

/// Leaf switches as they are built: with eight nodes or more, and a taper of up to four. The
/// smallest are tapered that much only as pods, which a job gets whole. An order that suits these
/// suits the sizes between them.
constexpr std::array<Leaves, 11> plausible_leaves{{{8, 0, 2},
                                                   {8, 4, 4},
                                                   {10, 0, 3},
                                                   {12, 0, 3},
                                                   {16, 0, 4},
                                                   {16, 8, 4},
                                                   {20, 0, 5},
                                                   {24, 0, 6},
                                                   {32, 0, 8},
                                                   {32, 16, 8},
                                                   {64, 0, 16}}};

void add_leaves_along(std::span<const int> order, std::vector<SwitchLayout>& layouts) {
  const int count = static_cast<int>(order.size());
  for (const auto [nodes, skipped, uplinks] : plausible_leaves) {
    if (2 * nodes > count) continue;
    SwitchLayout layout{std::vector<int>(count), (count - 1 + skipped) / nodes + 1, nodes, uplinks};
    for (int i = 0; i < count; ++i) layout.switch_of_node[order[i]] = (i + skipped) / nodes;
    layouts.push_back(std::move(layout));
  }
}

}  // namespace

std::vector<SwitchLayout> plausible_layouts(const Machine& machine) {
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
  std::vector<int> launch_order(nodes.group_count());
  std::iota(launch_order.begin(), launch_order.end(), 0);
  add_leaves_along(launch_order, layouts);
  add_leaves_along(order_by_name(machine.hosts()), layouts);
  return layouts;
}

}  // namespace toporank
