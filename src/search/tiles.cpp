#include "search/tiles.hpp"

#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "search/presets.hpp"

namespace toporank {
namespace {

using presets::tiling::max_tiles_per_level;
using presets::tiling::tilings_kept;

/// The weight that stays inside the tiles.
Cost weight_inside(const Grid& grid, const Tile& tile) {
  Cost inside = 0;
  for (const Offset& offset : grid.stencil()) {
    Cost edges = 1;
    for (int d = 0; d < grid.dimensions() && edges > 0; ++d) {
      const int side = grid.sides()[d];
      const int step = std::abs(offset.step[d]);
      const int around = grid.periodic(d) ? std::max(0, tile[d] - (side - step)) : 0;
      edges *= Cost{std::max(0, tile[d] - step) + around} * (side / tile[d]);
    }
    inside += edges * offset.weight;
  }
  return inside;
}

/// The tiles of `cells` cells that divide `outer`.
std::vector<Tile> tiles_within(const Tile& outer, int cells) {
  std::vector<int> room(outer.size() + 1, 1);
  for (size_t d = outer.size(); d-- > 0;) room[d] = room[d + 1] * outer[d];
  std::vector<Tile> tiles;
  Tile tile(outer.size());
  const std::function<void(size_t, int)> choose = [&](size_t d, int left) {
    if (room[d] % left != 0 || tiles.size() >= max_tiles_per_level) return;
    if (d == outer.size()) return tiles.push_back(tile);
    for (const int side : divisors(std::gcd(outer[d], left))) {
      tile[d] = side;
      choose(d + 1, left / side);
    }
  };
  choose(0, cells);
  return tiles;
}

/// The weight that crosses a unit of area at right angles to each axis.
std::vector<double> face_weights(const Grid& grid) {
  std::vector<double> weights(grid.dimensions(), 1e-9);
  for (const Offset& offset : grid.stencil()) {
    for (int d = 0; d < grid.dimensions(); ++d) {
      weights[d] += static_cast<double>(offset.weight) * std::abs(offset.step[d]);
    }
  }
  return weights;
}

/// The weight a cell across the faces of such tiles. A tile that closes a ring has no face there.
template <class Sides>
double surface(const Grid& grid, const Sides& tile) {
  const std::vector<double> weights = face_weights(grid);
  double total = 0;
  for (int d = 0; d < grid.dimensions(); ++d) {
    if (!grid.periodic(d) || tile[d] < grid.sides()[d]) total += weights[d] / tile[d];
  }
  return total;
}

}  // namespace

std::vector<TileLevel> tile_levels(const Machine& even_machine, const Distances& distances) {
  const std::vector<Weight> distance = distances.by_level(even_machine);
  std::vector<TileLevel> levels;
  for (int d = 0; d < even_machine.depth(); ++d) {
    levels.push_back({even_machine.levels()[d].size(0), distance[d] - distance[d + 1]});
  }
  return levels;
}

std::vector<Tiling> best_tilings(const Grid& grid, const std::vector<TileLevel>& levels, int most) {
  using Scored = std::pair<Cost, Tiling>;
  std::vector<Scored> kept{{0, {}}};
  for (const TileLevel& level : levels) {
    // What lies below depends on the last tile alone, so only the best way to each is kept.
    std::map<Tile, std::pair<Cost, const Tiling*>> ways;
    for (const auto& [saved, tiling] : kept) {
      for (Tile& tile : tiles_within(tiling.empty() ? grid.sides() : tiling.back(), level.cells)) {
        ways.try_emplace(std::move(tile), saved, &tiling);
      }
    }
    std::vector<Scored> next;
    for (const auto& [tile, way] : ways) {
      next.emplace_back(way.first + weight_inside(grid, tile) * level.saving, *way.second);
      next.back().second.push_back(tile);
    }
    std::stable_sort(next.begin(), next.end(),
                     [](const Scored& a, const Scored& b) { return a.first > b.first; });
    next.resize(std::min(next.size(), tilings_kept));
    kept = std::move(next);
  }
  std::vector<Tiling> best;
  for (const auto& [saved, tiling] : kept) {
    if (saved == kept.front().first && std::ssize(best) < most) best.push_back(tiling);
  }
  return best;
}

Cost tiling_cost(const Grid& grid, const std::vector<TileLevel>& levels, const Tiling& tiling,
                 Weight farthest) {
  Cost cost = weight_inside(grid, grid.sides()) * farthest;
  for (size_t l = 0; l < levels.size(); ++l)
    cost -= weight_inside(grid, tiling[l]) * levels[l].saving;
  return cost;
}

std::vector<Slot> tile_order(const Grid& grid, const Tiling& tiling) {
  // A position is a sum with one term for each coordinate, so a table for each axis is enough.
  std::vector<std::vector<int>> term;
  for (const int side : grid.sides()) term.emplace_back(side, 0);
  Tile inner(grid.dimensions(), 1);
  int stride = 1;
  for (int l = static_cast<int>(tiling.size()) - 1; l >= -1; --l) {
    const Tile& outer = l < 0 ? grid.sides() : tiling[l];
    for (int d = grid.dimensions() - 1; d >= 0; --d) {
      for (int x = 0; x < grid.sides()[d]; ++x) term[d][x] += x % outer[d] / inner[d] * stride;
      stride *= outer[d] / inner[d];
    }
    inner = outer;
  }
  std::vector<Slot> order{Slot{0}};
  for (const std::vector<int>& axis : term) {
    std::vector<Slot> longer;
    longer.reserve(order.size() * axis.size());
    for (const Slot base : order) {
      for (const int add : axis) longer.push_back(Slot{index_of(base) + add});
    }
    order = std::move(longer);
  }
  return order;
}

std::vector<double> ideal_tile(const Grid& grid, double cells) {
  // Sides are proportional to the weights, within the grid; bisection finds the factor.
  const std::vector<double> weights = face_weights(grid);
  std::vector<double> tile(weights.size());
  double low = 1e-30;
  double high = 1e30;
  for (int step = 0; step < 50; ++step) {
    const double factor = std::sqrt(low * high);
    double volume = 1;
    for (int d = 0; d < grid.dimensions(); ++d) {
      tile[d] = std::clamp<double>(factor * weights[d], 1, grid.sides()[d]);
      volume *= tile[d];
    }
    (volume < cells ? low : high) = factor;
  }
  return tile;
}

double surface_ratio(const Grid& grid, const Tile& tile) {
  const double cells = std::accumulate(tile.begin(), tile.end(), 1.0, std::multiplies<>());
  // Real shapes cut whole edges: no 32 cells of a plane do better than 4 x 8.
  const std::vector<double> weights = face_weights(grid);
  const double edge = *std::min_element(weights.begin(), weights.end());
  const double least =
      std::ceil(cells * surface(grid, ideal_tile(grid, cells)) / edge - 1e-3) * edge;
  return least > 0 ? cells * surface(grid, tile) / least : 1;
}

}  // namespace toporank
