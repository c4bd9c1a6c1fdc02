#pragma once

#include <vector>

#include "model/distances.hpp"
#include "model/grid.hpp"

namespace toporank {

/// The sides of a box of cells.
using Tile = std::vector<int>;

/// One tile for each level of an even machine, each dividing the one before.
using Tiling = std::vector<Tile>;

/// The groups of one level: how many cells each holds, and what a unit of weight saves by staying
/// inside one.
struct TileLevel {
  int cells;
  Weight saving;
};
std::vector<TileLevel> tile_levels(const Machine& even_machine, const Distances& distances);

/// The cheapest exact tilings, up to `most` of equal cost, found without looking at an edge. The
/// levels' sizes divide one another, so there always is one, though its tiles may be slivers.
std::vector<Tiling> best_tilings(const Grid& grid, const std::vector<TileLevel>& levels, int most);

/// `farthest` is the distance across the top level.
Cost tiling_cost(const Grid& grid, const std::vector<TileLevel>& levels, const Tiling& tiling,
                 Weight farthest);

/// The position of each cell when tiles are filled one after another, depth first.
std::vector<Slot> tile_order(const Grid& grid, const Tiling& tiling);

/// The real-valued sides of the box of this volume that has the least weight across its faces.
std::vector<double> ideal_tile(const Grid& grid, double cells);

/// The weight across a tile's faces, over the least for its volume: about 1 if no shape is better.
double surface_ratio(const Grid& grid, const Tile& tile);

}  // namespace toporank
