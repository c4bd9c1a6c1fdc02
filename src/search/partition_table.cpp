#include "search/partition_table.hpp"

#include <algorithm>
#include <bitset>
#include <limits>
#include <numeric>

#include "search/presets.hpp"

namespace toporank {

PartitionTable::PartitionTable(const PartitionProblem& problem, const Partition& parts)
    : part_count_(problem.part_count()),
      locked_(problem.locked),
      parts_(parts),
      first_arc_(parts.size() + 1),
      arcs_(2 * problem.graph->edge_count()),
      pull_(parts.size() * part_count_),
      total_pull_(parts.size()),
      widths_(parts.size()),
      near_parts_(parts.size()),
      excess_(part_count_) {
  const Graph& graph = *problem.graph;
  constexpr Weight max_pull = 1 << 28;
  Weight heaviest_vertex = 1;
  for (Vertex v = 0; graph.total_weight() >= max_pull && v < vertex_count(); ++v) {
    const auto weights = graph.weights(v);
    heaviest_vertex = std::max(heaviest_vertex, std::reduce(weights.begin(), weights.end()));
  }
  int shift = 0;
  for (; heaviest_vertex >> shift >= max_pull; ++shift) unit_ /= 2;
  Arc* next = arcs_.data();
  for (Vertex v = 0; v < vertex_count(); ++v) {
    std::int32_t* row = &pull_[static_cast<size_t>(v) * part_count_];
    std::int32_t total = 0;
    std::uint64_t near = 0;
    graph.for_each_arc(v, [&](Vertex to, Weight full) {
      const auto weight = static_cast<std::int32_t>(std::max<Weight>(1, full >> shift));
      *next++ = {to, weight};
      row[parts[to]] += weight;
      total += weight;
      near |= std::uint64_t{1} << parts[to];
    });
    first_arc_[v + 1] = static_cast<int>(next - arcs_.data());
    total_pull_[v] = total;
    near_parts_[v] = near;
    widths_[v] = problem.width(v);
    excess_[parts[v]] += widths_[v];
    cut_ += total - row[parts[v]];
  }
  cut_ /= 2;
  for (int part = 0; part < part_count_; ++part) {
    excess_[part] -= problem.sizes[part];
    squared_excess_ += std::int64_t{excess_[part]} * excess_[part];
  }
}

Weight PartitionTable::recounted_cut() const {
  Weight cut = 0;
  for (Vertex v = 0; v < vertex_count(); ++v) {
    for (const Arc arc : arcs(v)) cut += v < arc.to && parts_[v] != parts_[arc.to] ? arc.weight : 0;
  }
  return cut;
}

void PartitionTable::restore_sizes(const std::function<void(Vertex, int)>& before_move) {
  while (squared_excess_ > 0) move_along_cheapest_chain(before_move);
}

std::vector<Vertex> PartitionTable::cheapest_movers() {
  std::vector<Vertex> mover(static_cast<size_t>(part_count_) * part_count_, -1);
  std::vector<Vertex> loosest(part_count_, -1);
  const auto offer = [&](Vertex v, int to) {
    Vertex& best = mover[parts_[v] * part_count_ + to];
    if (best < 0 || loss(v, to) < loss(best, to)) best = v;
  };
  for (Vertex v = 0; v < vertex_count(); ++v) {
    if (locked(v)) continue;
    const int part = parts_[v];
    if (loosest[part] < 0 || pull(v, part) < pull(loosest[part], part)) loosest[part] = v;
    for_each_near_part(v, [&](int to, std::int32_t /*pull*/) { offer(v, to); });
  }
  for (const Vertex v : loosest) {
    for (int to = 0; v >= 0 && to < part_count_; ++to) offer(v, to);
  }
  return mover;
}

void PartitionTable::move_along_cheapest_chain(
    const std::function<void(Vertex, int)>& before_move) {
  constexpr double far = std::numeric_limits<double>::max();
  constexpr double toll = presets::annealing::chain_toll;
  const std::vector<Vertex> mover = cheapest_movers();
  // Dijkstra over the parts. It cannot take negative steps, so a gain counts as free; the
  // toll on each step prefers short chains, whose moves disturb each other least.
  std::vector<double> distance(part_count_);
  std::vector<Vertex> arriving(part_count_, -1);
  std::bitset<max_parts> settled;
  for (int part = 0; part < part_count_; ++part) distance[part] = excess_[part] > 0 ? 0 : far;
  while (true) {
    int part = -1;
    for (int other = 0; other < part_count_; ++other) {
      if (!settled[other] && (part < 0 || distance[other] < distance[part])) part = other;
    }
    if (excess_[part] < 0) {
      while (arriving[part] >= 0) {
        const int from = parts_[arriving[part]];
        before_move(arriving[part], part);
        move(arriving[part], part);
        part = from;
      }
      return;
    }
    settled.set(part);
    for (int to = 0; to < part_count_; ++to) {
      const Vertex v = mover[part * part_count_ + to];
      const double through = v < 0 ? far : distance[part] + std::max(0, loss(v, to)) + toll;
      if (through >= distance[to]) continue;
      distance[to] = through;
      arriving[to] = v;
    }
  }
}

}  // namespace toporank
