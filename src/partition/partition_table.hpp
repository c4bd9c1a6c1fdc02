#pragma once

#include <cstdint>
#include <vector>

#include "partition/partition.hpp"

namespace toporank {

/// A division of a small split, with every vertex's weight towards every part, so that judging a
/// move takes two look-ups. Sizes may be wrong. Weights are rescaled to 32 bits.
class PartitionTable {
 public:
  struct Arc {
    Vertex to;
    std::int32_t weight;
  };

  PartitionTable(const PartitionProblem& split, const Partition& parts);

  int vertex_count() const { return static_cast<int>(parts_.size()); }
  int part_count() const { return part_count_; }
  const Partition& parts() const { return parts_; }
  Weight cut() const { return cut_; }
  Weight recounted_cut() const;
  bool locked(Vertex v) const { return v == locked_; }
  std::span<const Arc> arcs(Vertex v) const {
    return {arcs_.data() + first_arc_[v], arcs_.data() + first_arc_[v + 1]};
  }

  /// Vertices above the part's size; negative if it has room.
  int excess(int part) const { return excess_[part]; }
  std::int64_t squared_excess() const { return squared_excess_; }

  /// The weight of `v` towards a part, and towards all.
  std::int32_t pull(Vertex v, int part) const {
    return pull_[static_cast<size_t>(v) * part_count_ + part];
  }
  std::int32_t total_pull(Vertex v) const { return total_pull_[v]; }

  /// A weight of the problem, in the units here.
  float rescaled(Weight weight) const { return static_cast<float>(weight >> shift_); }

  /// What moving `v` would add to the cut.
  std::int32_t loss(Vertex v, int to) const { return pull(v, parts_[v]) - pull(v, to); }

  /// No move of `v` loses less than this.
  std::int32_t least_loss(Vertex v) const { return 2 * pull(v, parts_[v]) - total_pull_[v]; }
  bool is_interior(Vertex v) const { return pull(v, parts_[v]) == total_pull_[v]; }

  void move(Vertex v, int to) {
    const int from = parts_[v];
    cut_ += loss(v, to);
    squared_excess_ += std::int64_t{2} * (excess_[to] - excess_[from] + 1);
    --excess_[from];
    ++excess_[to];
    parts_[v] = to;
    const size_t stride = part_count_;
    for (const Arc arc : arcs(v)) {
      std::int32_t* row = &pull_[arc.to * stride];
      row[from] -= arc.weight;
      row[to] += arc.weight;
    }
  }

  /// Makes every size exact by the cheapest chains of moves from full parts to parts with room.
  void restore_sizes();

 private:
  void move_along_cheapest_chain();

  int part_count_;
  Vertex locked_;
  Partition parts_;
  std::vector<int> first_arc_{0};
  std::vector<Arc> arcs_;
  std::vector<std::int32_t> pull_;
  std::vector<std::int32_t> total_pull_;
  std::vector<int> excess_;
  std::int64_t squared_excess_ = 0;
  Weight cut_ = 0;
  int shift_ = 0;
};

}  // namespace toporank
