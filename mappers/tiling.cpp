#include "mappers/tiling.hpp"

#include "search/grid_recognition.hpp"
#include "search/tiles.hpp"

namespace toporank {
namespace {

using namespace presets::tiling;

/// With diagonals or a longer reach, rounded shapes beat boxes.
bool joins_faces_only(const Grid& grid) {
  return std::all_of(grid.stencil().begin(), grid.stencil().end(), [](const Offset& offset) {
    int length = 0;
    for (const int step : offset.step) length += std::abs(step);
    return length == 1;
  });
}

double compact_surface(const Search& search, bool is_large) {
  const Presets& presets = search.presets;
  if (is_large) return compact_surface_if_large;
  return search.objective.is_time() ? presets.compact_surface_for_time : presets.compact_surface;
}

}  // namespace

Proposal propose_tilings(const Search& search) {
  const Problem& problem = search.problem();
  const Traffic& traffic = search.objective.traffic();
  const Options& options = search.options();
  Proposal proposal{MapperName::grid, {}};
  const Machine& machine = problem.machine;
  const std::optional<Grid>& declared = traffic.grid();
  const auto found = declared ? std::nullopt : recognise_grid(traffic.graph());
  if (!declared && !found) return proposal;
  const Grid& grid = declared ? *declared : found->grid;

  const std::int64_t edges = grid.edge_count();
  const auto ties =
      static_cast<int>(std::clamp<std::int64_t>(edges_for_ties / (edges + 1), 1, max_ties));
  const auto tilings = best_tilings(grid, tile_levels(machine, options.distances), ties);
  for (const Tiling& tiling : tilings) {
    std::vector<Slot> slots = tile_order(grid, tiling);
    if (found) {
      const std::vector<Slot> by_cell = slots;
      for (size_t cell = 0; cell < slots.size(); ++cell)
        slots[found->vertex_at[cell]] = by_cell[cell];
    }
    proposal.placements.emplace_back(std::move(slots));
  }

  // The tiles that matter are the nodes', or on a single node those of the level below.
  const bool one_node = machine.nodes().group_count() == 1 && machine.depth() > 1;
  const Tile& tile = tilings.front()[machine.node_depth() + one_node];
  const bool large = edges > large_grid_edges && search.presets.trusts_large_tilings;
  const bool compact = surface_ratio(grid, tile) <= compact_surface(search, large);
  const bool is_conclusive =
      ((declared || found->regular) && compact && (large || joins_faces_only(grid))) ||
      (declared && edges > options.max_edges);
  if (is_conclusive) proposal.finish = Proposal::Finish::compact;
  return proposal;
}

}  // namespace toporank
