#include "model/switch_layouts.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace toporank {
namespace {

/// Every length is plausible up to here, and beyond it those that switches are built with.
constexpr int longest_arbitrary_run = 20;
constexpr std::array long_runs{22, 24, 28, 32, 36, 40, 48, 64};

/// An allocation need not begin where a switch does.
constexpr std::array shifted_runs{4, 8, 16, 32};

SwitchLayout in_runs(std::span<const int> order, int length, int shift) {
  const int nodes = static_cast<int>(order.size());
  SwitchLayout layout{std::vector<int>(nodes), (nodes - 1 + shift) / length + 1, length};
  for (int i = 0; i < nodes; ++i) layout.switch_of_node[order[i]] = (i + shift) / length;
  return layout;
}

void add_runs(std::span<const int> order, std::vector<SwitchLayout>& layouts) {
  const auto add = [&](int length, int shift) {
    if (2 * length <= std::ssize(order)) layouts.push_back(in_runs(order, length, shift));
  };
  for (int length = 2; length <= longest_arbitrary_run; ++length) add(length, 0);
  for (const int length : long_runs) add(length, 0);
  for (const int length : shifted_runs) {
    for (int quarters = 1; quarters < 4; ++quarters)
      if (quarters == 2 || length <= 4) add(length, length * quarters / 4);
  }
}

}  // namespace

std::vector<SwitchLayout> plausible_layouts(const Problem& problem) {
  const Machine& machine = problem.machine;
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
  add_runs(launch_order, layouts);
  add_runs(problem.nodes_by_name, layouts);
  return layouts;
}

}  // namespace toporank
