#include "advice/shown_grid.hpp"

#include <algorithm>

namespace toporank {
namespace {

/// Light traffic between all ranks fits any grid.
Graph without_light_edges(const Graph& graph) {
  const Weight mean = graph.total_weight() / std::max<std::int64_t>(1, graph.edge_count());
  std::vector<Edge> heavy;
  graph.for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    if (weight >= mean / 2) heavy.push_back({u, v, weight});
  });
  return {graph.vertex_count(), heavy};
}

bool steps_along(const Grid& grid, int axis) {
  return std::any_of(grid.stencil().begin(), grid.stencil().end(), [&](const Offset& offset) {
    return std::abs(offset.step[axis]) == 1 &&
           std::count(offset.step.begin(), offset.step.end(), 0) == grid.dimensions() - 1;
  });
}

/// An axis along which no cell has a neighbour is only the upper digit of the next.
std::optional<FoundGrid> with_true_axes(std::optional<FoundGrid> found) {
  if (!found) return std::nullopt;
  std::vector<int> sides{1};
  for (int axis = 0; axis < found->grid.dimensions(); ++axis) {
    sides.back() *= found->grid.sides()[axis];
    if (steps_along(found->grid, axis)) sides.push_back(1);
  }
  if (sides.back() != 1 || sides.size() < 3) return std::nullopt;
  sides.pop_back();
  found->grid =
      Grid(sides, std::vector<bool>(sides.size()), star_stencil(static_cast<int>(sides.size()), 1));
  return found;
}

}  // namespace

std::optional<FoundGrid> grid_to_show(const Traffic& traffic) {
  if (traffic.grid()) return FoundGrid{*traffic.grid(), {}, true};
  const Graph heavy = without_light_edges(traffic.graph());
  for (const Graph* graph : {&traffic.graph(), &heavy}) {
    const std::int64_t ranks = graph->vertex_count();
    const bool is_sparse = graph->edge_count() <= std::max(ranks, ranks * (ranks - 1) / 4);
    if (auto found = is_sparse ? with_true_axes(recognise_grid(*graph)) : std::nullopt)
      return found;
  }
  return std::nullopt;
}

}  // namespace toporank
