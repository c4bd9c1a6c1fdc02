#include "plan/dims.hpp"

#include <cmath>
#include <functional>

#include "search/tiles.hpp"

namespace toporank {
namespace {

constexpr size_t max_grids = 20000;

/// Everyone waits for the largest block, which may be this much above the least possible.
constexpr double tolerated_imbalance = 1.05;

std::vector<std::vector<int>> grids_of(int ranks, const std::vector<int>& extents,
                                       const std::vector<int>& fixed) {
  std::vector<std::vector<int>> grids;
  std::vector<int> sides(extents.size());
  const std::function<void(size_t, int)> choose = [&](size_t d, int left) {
    if (d == sides.size()) {
      if (left == 1) grids.push_back(sides);
      return;
    }
    const std::vector<int> choices = divisors(left);
    // Larger sides first, as MPI_Dims_create orders them.
    for (auto side = choices.rbegin(); side != choices.rend() && grids.size() < max_grids; ++side) {
      if (fixed[d] > 0 ? *side != fixed[d] : *side > extents[d]) continue;
      sides[d] = *side;
      choose(d + 1, left / *side);
    }
  };
  choose(0, ranks);
  return grids;
}

double largest_block(const std::vector<int>& extents, const std::vector<int>& sides) {
  double cells = 1;
  for (size_t d = 0; d < sides.size(); ++d) cells *= std::ceil(1.0 * extents[d] / sides[d]);
  return cells;
}

/// An uneven level is taken as an even one with groups of about its mean size.
std::vector<TileLevel> nearest_even_levels(const Machine& machine, const Distances& distances) {
  std::vector<TileLevel> levels = tile_levels(machine, distances);
  int outer = machine.slot_count();
  for (int depth = 0; depth < machine.depth(); ++depth) {
    const int mean = machine.slot_count() / machine.levels()[depth].group_count();
    const std::vector<int> choices = divisors(outer);
    outer = levels[depth].cells = *(std::upper_bound(choices.begin(), choices.end(), mean) - 1);
  }
  return levels;
}

}  // namespace

std::vector<int> choose_process_grid(const std::vector<int>& extents,
                                     const std::vector<bool>& periodic,
                                     const std::vector<int>& fixed, const Machine& machine,
                                     const Distances& distances) {
  const auto grids = grids_of(machine.slot_count(), extents, fixed);
  if (grids.empty()) {
    fail(Fault::usage, "no grid of {} ranks has the fixed dimensions and a cell for every rank",
         machine.slot_count());
  }
  double least_block = INFINITY;
  for (const auto& sides : grids)
    least_block = std::min(least_block, largest_block(extents, sides));

  // All grids' blocks have one mean volume, so a face's area goes as one over the side across it.
  const double area_scale = 4096.0 * *std::min_element(extents.begin(), extents.end());
  const std::vector<TileLevel> levels = nearest_even_levels(machine, distances);
  const std::vector<int>* best = nullptr;
  Cost least_cost = 0;
  for (const auto& sides : grids) {
    if (largest_block(extents, sides) > tolerated_imbalance * least_block) continue;
    std::vector<Weight> areas;
    for (size_t d = 0; d < sides.size(); ++d)
      areas.push_back(std::llround(std::ceil(area_scale * sides[d] / extents[d])));
    const Grid grid(sides, periodic, star_stencil(static_cast<int>(sides.size()), 1, areas));
    const Cost cost = tiling_cost(grid, levels, best_tilings(grid, levels, 1).front(),
                                  distances.by_level(machine).front());
    if (best && cost >= least_cost) continue;
    best = &sides;
    least_cost = cost;
  }
  return best ? *best : grids.front();
}

}  // namespace toporank
