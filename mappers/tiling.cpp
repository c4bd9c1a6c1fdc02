#include "mappers/tiling.hpp"

#include "search/grid_recognition.hpp"
#include "search/tiles.hpp"

namespace toporank {
namespace {

/// Tilings of equal cost differ in their busiest node, but comparing them means scoring each.
constexpr std::int64_t edges_for_ties = 1 << 20;
constexpr std::int64_t max_ties = 6;

/// Past this a search takes seconds, and would at best trim the corners of compact tiles.
constexpr std::int64_t large_grid_edges = 1 << 21;

/// With diagonals or a longer reach, rounded shapes beat boxes.
bool joins_faces_only(const Grid& grid) {
  return std::all_of(grid.stencil().begin(), grid.stencil().end(), [](const Offset& offset) {
    int length = 0;
    for (const int step : offset.step) length += std::abs(step);
    return length == 1;
  });
}

double good_enough_surface(Effort effort, bool large) {
  if (large) return 1.15;
  return effort == Effort::fast ? 1.05 : effort == Effort::standard ? 1.02 : 1.001;
}

}  // namespace

Proposal propose_tilings(const Objective& objective, Workers& /*workers*/) {
  const Problem& problem = objective.to_solve();
  const Options& options = objective.options();
  Proposal proposal{MapperName::grid, {}};
  const Machine& machine = problem.machine;
  const std::optional<Grid>& declared = problem.traffic.grid();
  const auto found = declared ? std::nullopt : recognise_grid(problem.traffic.graph());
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
  const bool large = edges > large_grid_edges && options.effort != Effort::high;
  const bool compact = surface_ratio(grid, tile) <= good_enough_surface(options.effort, large);
  const bool is_conclusive =
      ((declared || found->regular) && compact && (large || joins_faces_only(grid))) ||
      (declared && edges > options.max_edges);
  if (is_conclusive) proposal.finish = Proposal::Finish::compact;
  return proposal;
}

}  // namespace toporank
