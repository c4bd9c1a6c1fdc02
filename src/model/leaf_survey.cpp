#include "model/leaf_survey.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "model/link_loads.hpp"

namespace toporank {
namespace {

/// The traffic of the nodes along a line.
struct LineTraffic {
  std::vector<Load> totals;
  /// For each node, how far back its partners lie and their traffic, if one switch could join them.
  std::vector<std::vector<std::pair<int, double>>> near;
};

LineTraffic along(std::span<const int> line, const Traffic& traffic, std::span<const int> node_of) {
  std::vector<int> position(line.size());
  for (int i = 0; i < std::ssize(line); ++i) position[line[i]] = i;
  LineTraffic result{std::vector<Load>(line.size()), {}};
  result.near.resize(line.size());
  traffic.for_each_flow([&](Vertex u, Vertex v, double sent, double received) {
    if (node_of[u] == node_of[v]) return;
    const int a = position[node_of[u]];
    const int b = position[node_of[v]];
    result.totals[a] = result.totals[a] + Load::of(sent, received);
    result.totals[b] = result.totals[b] + Load::of(received, sent);
    if (std::abs(a - b) < Leaves::most_nodes)
      result.near[std::max(a, b)].emplace_back(std::abs(a - b), sent + received);
  });
  return result;
}

void survey_line(const LineTraffic& traffic, bool by_name, std::vector<LeafLoad>& loads) {
  const int count = static_cast<int>(traffic.totals.size());
  const int longest = std::min(Leaves::most_nodes, count / 2);
  std::array<size_t, Leaves::most_nodes + 1> first_of_size{};
  for (int size = Leaves::fewest_nodes; size <= longest; ++size) {
    first_of_size[size] = loads.size();
    for (int skipped = 0; skipped < size; ++skipped) loads.push_back({{size, skipped, by_name}});
  }
  // By length, the load of the run that ends before `end`. A run may reach past either end of the
  // line.
  std::array<Load, Leaves::most_nodes + 1> runs{};
  for (int end = 1; end < count + longest; ++end) {
    std::array<double, Leaves::most_nodes + 1> ties{};  // Of the last node, to as many before it.
    if (end <= count) {
      for (const auto& [distance, both] : traffic.near[end - 1]) ties[distance] += both;
      std::partial_sum(ties.begin(), ties.end(), ties.begin());
    }
    const Load last = end <= count ? traffic.totals[end - 1] : Load{};
    for (int size = longest; size > 0; --size) {
      runs[size] = runs[size - 1] + last - Load{2 * ties[size - 1]};
      if (size < Leaves::fewest_nodes) continue;
      double& peak = loads[first_of_size[size] + size - 1 - (end - 1) % size].peak;
      peak = std::max(peak, runs[size].peak());
    }
  }
}

}  // namespace

std::vector<LeafLoad> survey_leaves(const Machine& machine, const Traffic& traffic,
                                    std::span<const int> node_of) {
  std::vector<LeafLoad> loads;
  if (machine.knows_switches()) return loads;
  for (const bool by_name : {false, true}) {
    const std::vector<int> line = line_of_nodes(machine, by_name);
    if (std::ssize(line) >= 2 * Leaves::fewest_nodes)
      survey_line(along(line, traffic, node_of), by_name, loads);
  }
  return loads;
}

}  // namespace toporank
