#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <vector>

#include "search/partition.hpp"

namespace toporank {

/// A division of a small problem, with every vertex's weight towards every part, so that judging a
/// move takes two look-ups. Sizes may be wrong. Weights are rescaled to 32 bits.
class PartitionTable {
 public:
  static constexpr int max_parts = 64;

  struct Arc {
    Vertex to;
    std::int32_t weight;
  };

  PartitionTable(const PartitionProblem& problem, const Partition& parts);

  int vertex_count() const { return static_cast<int>(parts_.size()); }
  int part_count() const { return part_count_; }
  const Partition& parts() const { return parts_; }
  Weight cut() const { return cut_; }
  Weight recounted_cut() const;
  int width(Vertex v) const { return widths_[v]; }
  bool locked(Vertex v) const { return v == locked_; }
  std::span<const Arc> arcs(Vertex v) const {
    return {arcs_.data() + first_arc_[v], arcs_.data() + first_arc_[v + 1]};
  }

  /// Ranks above the part's size; negative if it has room.
  int excess(int part) const { return excess_[part]; }
  std::int64_t squared_excess() const { return squared_excess_; }

  /// The weight of `v` towards a part, and towards all.
  std::int32_t pull(Vertex v, int part) const {
    return pull_[static_cast<size_t>(v) * part_count_ + part];
  }
  std::int32_t total_pull(Vertex v) const { return total_pull_[v]; }

  /// The problem's weight for one unit here.
  double weight_per_pull() const { return 1 / unit_; }

  /// All pulls, vertex by vertex.
  std::span<const std::int32_t> pulls() const { return pull_; }

  /// A weight of the problem, in the units here.
  float rescaled(double weight) const { return static_cast<float>(weight * unit_); }

  /// What moving `v` would add to the cut.
  std::int32_t loss(Vertex v, int to) const { return pull(v, parts_[v]) - pull(v, to); }

  /// No move of `v` loses less than this.
  std::int32_t least_loss(Vertex v) const { return 2 * pull(v, parts_[v]) - total_pull_[v]; }
  bool is_interior(Vertex v) const { return pull(v, parts_[v]) == total_pull_[v]; }

  void move(Vertex v, int to) {
    const int from = parts_[v];
    cut_ += loss(v, to);
    const int width = widths_[v];
    squared_excess_ += std::int64_t{2} * width * (excess_[to] - excess_[from] + width);
    excess_[from] -= width;
    excess_[to] += width;
    parts_[v] = to;
    const size_t stride = part_count_;
    for (const Arc arc : arcs(v)) {
      std::int32_t* row = &pull_[arc.to * stride];
      row[from] -= arc.weight;
      row[to] += arc.weight;
      near_parts_[arc.to] |= std::uint64_t{1} << to;
    }
  }

  /// Calls visit(part, pull) for the other parts that `v` has a neighbour in, and a few that it
  /// had.
  template <class Visit>
  void for_each_near_part(Vertex v, Visit visit) {
    std::uint64_t near = near_parts_[v];
    for (std::uint64_t left = near & ~(std::uint64_t{1} << parts_[v]); left != 0;
         left &= left - 1) {
      const int part = std::countr_zero(left);
      near ^= std::uint64_t{pull(v, part) == 0} << part;
      visit(part, pull(v, part));
    }
    near_parts_[v] = near;
  }

  /// One bit for each part that `v` has or had a neighbour in.
  std::uint64_t near_parts(Vertex v) const { return near_parts_[v]; }

  /// Makes every size exact by the cheapest chains of moves from full parts to parts with room.
  /// Calls before_move(vertex, part) ahead of each.
  void restore_sizes(const std::function<void(Vertex, int)>& before_move = [](Vertex, int) {});

 private:
  /// For each pair of parts, the vertex that loses least from the one to the other, or -1.
  std::vector<Vertex> cheapest_movers();
  void move_along_cheapest_chain(const std::function<void(Vertex, int)>& before_move);

  int part_count_;
  Vertex locked_;
  Partition parts_;
  std::vector<int> first_arc_;
  std::vector<Arc> arcs_;
  std::vector<std::int32_t> pull_;
  std::vector<std::int32_t> total_pull_;
  std::vector<int> widths_;
  std::vector<std::uint64_t> near_parts_;  ///< One bit for each.
  std::vector<int> excess_;
  std::int64_t squared_excess_ = 0;
  Weight cut_ = 0;
  double unit_ = 1;
};

}  // namespace toporank
