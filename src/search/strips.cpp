#include "search/strips.hpp"

#include <algorithm>
#include <cmath>

#include "search/grid_recognition.hpp"
#include "search/presets.hpp"
#include "search/tiles.hpp"

namespace toporank {
namespace {

using namespace presets::strips;

/// Visits cells strip by strip, going back and forth so that the walk never jumps.
class Snake {
 public:
  /// `axes` ends with the one that the strips run along; strips[d] cuts axis d.
  Snake(const Grid& grid, const std::vector<int>& axes, const std::vector<int>& strips)
      : grid_(grid), axes_(axes), strips_(strips), range_(axes.size()), backwards_(axes.size()) {
    cells_.reserve(grid.cell_count());
    choose_strip(0);
  }
  const std::vector<int>& cells() const { return cells_; }

 private:
  void choose_strip(size_t depth) {
    if (depth == axes_.size()) return add_cells(0, 0);
    const int d = axes_[depth];
    const std::int64_t side = grid_.sides()[d];
    const int count = depth + 1 == axes_.size() ? grid_.sides()[d] : strips_[d];
    for (int i = 0; i < count; ++i) {
      const int strip = backwards_[d] ? count - 1 - i : i;
      range_[d] = {static_cast<int>(side * strip / count),
                   static_cast<int>(side * (strip + 1) / count)};
      choose_strip(depth + 1);
    }
    backwards_[d] = !backwards_[d];
  }

  void add_cells(int d, int prefix) {
    if (d == grid_.dimensions()) return cells_.push_back(prefix);
    for (int x = range_[d].first; x < range_[d].second; ++x) {
      add_cells(d + 1, prefix * grid_.sides()[d] + x);
    }
  }

  const Grid& grid_;
  const std::vector<int>& axes_;
  const std::vector<int>& strips_;
  std::vector<std::pair<int, int>> range_;
  std::vector<bool> backwards_;
  std::vector<int> cells_;
};

}  // namespace

Partition strip_parts(const PartitionProblem& problem) {
  const std::optional<FoundGrid> found = recognise_grid(*problem.graph);
  if (!found) return {};
  const Grid& grid = found->grid;
  const int dimensions = grid.dimensions();
  const Partition part_at = consecutive_parts(problem.sizes);
  Partition parts(part_at.size());
  Partition best;
  Cut best_cut;
  const auto consider = [&] {
    const Cut cut = cut_of(problem, parts);
    if (!best.empty() && !(cut < best_cut)) return;
    best = parts;
    best_cut = cut;
  };

  if (std::count(problem.sizes.begin(), problem.sizes.end(), problem.sizes[0]) ==
      problem.part_count()) {
    // Tilings that the stencil makes equal, turned or shifted, differ under measured weights.
    for (const Tiling& tiling : best_tilings(grid, {{problem.sizes[0], 1}}, tilings)) {
      const auto order = tile_order(grid, tiling);
      const auto consider_shifted = [&](int stride, int side, int shift) {
        for (int cell = 0; cell < grid.cell_count(); ++cell) {
          const int x = cell / stride % side;
          parts[found->vertex_at[cell]] =
              part_at[index_of(order[cell + ((x + shift) % side - x) * stride])];
        }
        consider();
      };
      consider_shifted(1, 1, 0);
      for (int d = dimensions - 1, stride = 1; d >= 0 && !found->regular;
           stride *= grid.sides()[d--]) {
        for (int shift = 1; grid.periodic(d) && shift < std::min(tiling[0][d], max_shifts); ++shift)
          consider_shifted(stride, grid.sides()[d], shift);
      }
    }
  }

  const std::vector<double> ideal =
      ideal_tile(grid, 1.0 * grid.cell_count() / problem.part_count());
  const std::int64_t variants = std::int64_t{dimensions} << std::min(dimensions - 1, 6);
  const std::int64_t affordable =
      std::clamp<std::int64_t>(edge_visits / problem.graph->edge_count(), min_walks, max_walks);
  for (int walk = 0; walk < std::min(variants, affordable); ++walk) {
    std::vector<int> axes(dimensions);
    std::vector<int> strips(dimensions);
    for (int i = 0; i < dimensions; ++i) {
      const int d = axes[i] = (walk + i) % dimensions;
      const double fit = grid.sides()[d] / ideal[d];
      const bool other_way = ((walk / dimensions >> i) & 1) != 0;
      const double count = std::round(fit) + (other_way ? (fit > std::round(fit) ? 1 : -1) : 0);
      strips[d] = std::clamp(static_cast<int>(count), 1, grid.sides()[d]);
    }
    const Snake snake(grid, axes, strips);
    for (size_t i = 0; i < parts.size(); ++i)
      parts[found->vertex_at[snake.cells()[i]]] = part_at[i];
    consider();
  }
  return best;
}

}  // namespace toporank
