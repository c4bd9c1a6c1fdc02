#include "partition/partition_table.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace toporank {

PartitionTable::PartitionTable(const PartitionProblem& split, const Partition& parts)
    : part_count_(split.part_count()),
      locked_(split.locked),
      parts_(parts),
      pull_(parts.size() * part_count_),
      total_pull_(parts.size()),
      excess_(part_count_) {
  const Graph& graph = split.graph;
  Weight heaviest_vertex = 1;
  for (Vertex v = 0; v < vertex_count(); ++v) {
    const auto weights = graph.weights(v);
    heaviest_vertex = std::max(heaviest_vertex, std::reduce(weights.begin(), weights.end()));
  }
  while (heaviest_vertex >> shift_ >= 1 << 28) ++shift_;
  arcs_.reserve(2 * graph.edge_count());
  for (Vertex v = 0; v < vertex_count(); ++v) {
    graph.for_each_arc(v, [&](Vertex to, Weight full) {
      const auto weight = static_cast<std::int32_t>(std::max<Weight>(1, full >> shift_));
      arcs_.push_back({to, weight});
      pull_[static_cast<size_t>(v) * part_count_ + parts[to]] += weight;
      total_pull_[v] += weight;
      if (v < to && parts[v] != parts[to]) cut_ += weight;
    });
    first_arc_.push_back(static_cast<int>(arcs_.size()));
    ++excess_[parts[v]];
  }
  for (int part = 0; part < part_count_; ++part) {
    excess_[part] -= split.sizes[part];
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

void PartitionTable::restore_sizes() {
  while (squared_excess_ > 0) move_along_cheapest_chain();
}

void PartitionTable::move_along_cheapest_chain() {
  constexpr double far = std::numeric_limits<double>::max();
  constexpr double toll = 0.01;
  auto members = members_of(parts_, part_count_);
  if (locked_ >= 0) std::erase(members[parts_[locked_]], locked_);
  // Dijkstra over the parts. It cannot take negative steps, so a gain counts as free; the
  // toll on each step prefers short chains, whose moves disturb each other least.
  std::vector<double> distance(part_count_);
  std::vector<Vertex> arriving(part_count_, -1);
  std::vector<char> settled(part_count_);
  for (int part = 0; part < part_count_; ++part) distance[part] = excess_[part] > 0 ? 0 : far;
  while (true) {
    int part = -1;
    for (int other = 0; other < part_count_; ++other) {
      if (!settled[other] && (part < 0 || distance[other] < distance[part])) part = other;
    }
    if (excess_[part] < 0) {
      while (arriving[part] >= 0) {
        const int from = parts_[arriving[part]];
        move(arriving[part], part);
        part = from;
      }
      return;
    }
    settled[part] = 1;
    for (const Vertex v : members[part]) {
      for (int to = 0; to < part_count_; ++to) {
        const double through = distance[part] + std::max(0, loss(v, to)) + toll;
        if (through >= distance[to]) continue;
        distance[to] = through;
        arriving[to] = v;
      }
    }
  }
}

}  // namespace toporank
