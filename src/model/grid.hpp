#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "model/graph.hpp"

namespace toporank {

/// Every cell sends `weight` to the cell that lies `step` away.
struct Offset {
  std::vector<int> step;
  Weight weight;
};
using Stencil = std::vector<Offset>;

/// Ready-made stencils. `weights` has one entry a dimension, or none for all ones.
/// @{
/// Up to `radius` cells along each axis.
Stencil star_stencil(int dimensions, int radius, std::span<const Weight> weights = {});
/// Diagonals too; an offset weighs as much as the lightest axis that it moves along.
Stencil box_stencil(int dimensions, int radius, std::span<const Weight> weights = {});
/// The cells that a block of these extents sends to each neighbour, for a halo that deep.
Stencil block_stencil(std::span<const int> extents, int halo, bool diagonals);
/// All-to-alls along grid lines, in which a rank splits one volume, times the weight, among a line.
Stencil lines_stencil(std::span<const int> sides, std::span<const Weight> weights = {});
/// @}

/// A process grid in MPI's row-major order, and the traffic on it. Its edges are never stored.
class Grid {
 public:
  /// Throws on a side below one, a malformed stencil, or a size past the limits.
  Grid(std::vector<int> sides, std::vector<bool> periodic, const Stencil& stencil);

  int dimensions() const { return static_cast<int>(sides_.size()); }
  int cell_count() const { return cell_count_; }
  const std::vector<int>& sides() const { return sides_; }
  bool periodic(int axis) const { return periodic_[axis]; }

  /// The stencil with opposite and equivalent offsets merged, each by its shortest step.
  const Stencil& stencil() const { return stencil_; }

  Weight total_weight() const { return total_weight_; }

  /// How often for_each_edge() calls back.
  std::int64_t edge_count() const;

  /// Calls visit(u, v, length, weight) for edges from u + i to v + i, for each i below length.
  template <class Visit>
  void for_each_run(Visit visit) const {
    for (const Offset& offset : stencil_) walk(offset, 0, 0, 0, visit);
  }

  /// Calls visit(u, v, weight); a pair may recur.
  template <class Visit>
  void for_each_edge(Visit visit) const {
    for_each_run([&](Vertex u, Vertex v, int length, Weight weight) {
      for (int i = 0; i < length; ++i) visit(u + i, v + i, weight);
    });
  }

  Graph graph() const;

  /// The graph whose vertices are the groups of cells.
  Graph contracted(std::span<const int> group_of, int group_count) const;

 private:
  template <class Visit>
  void walk(const Offset& offset, int axis, Vertex from, Vertex to, Visit& visit) const {
    const int side = sides_[axis];
    const int step = offset.step[axis];
    const auto cover = [&](int x, int y, int length) {
      if (axis + 1 == dimensions())
        return visit(from * side + x, to * side + y, length, offset.weight);
      for (int i = 0; i < length; ++i)
        walk(offset, axis + 1, from * side + x + i, to * side + y + i, visit);
    };
    const int around = std::abs(step);
    cover(std::max(0, -step), std::max(0, step), side - around);
    if (periodic_[axis]) cover(step > 0 ? side - step : 0, step > 0 ? 0 : side + step, around);
  }
  std::vector<int> shortest_form(const std::vector<int>& step, int sign) const;
  std::int64_t edge_count(const Offset& offset) const;

  std::vector<int> sides_;
  std::vector<bool> periodic_;
  Stencil stencil_;
  int cell_count_ = 1;
  Weight total_weight_ = 0;
};

/// In ascending order.
std::vector<int> divisors(int n);

}  // namespace toporank
