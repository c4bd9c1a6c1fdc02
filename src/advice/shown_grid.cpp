#include "advice/shown_grid.hpp"

#include <algorithm>

namespace toporank {
namespace {

/// Light traffic between all ranks fits any grid.
bool is_sparse(std::int64_t ranks, std::int64_t edges) {
  return edges <= std::max(ranks, ranks * (ranks - 1) / 4);
}

std::int64_t edges_of_at_least(Weight least, const Graph& graph) {
  std::int64_t arcs = 0;
  for (Vertex v = 0; v < graph.vertex_count(); ++v)
    graph.for_each_arc(v, [&](Vertex, Weight weight) { arcs += weight >= least; });
  return arcs / 2;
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
  const Graph& graph = traffic.graph();
  if (is_sparse(graph.vertex_count(), graph.edge_count())) {
    if (auto found = with_true_axes(recognise_grid(graph))) return found;
  }
  const Weight least = graph.total_weight() / std::max<std::int64_t>(1, graph.edge_count()) / 2;
  const std::int64_t heavy_edges = edges_of_at_least(least, graph);
  if (heavy_edges == graph.edge_count() || !is_sparse(graph.vertex_count(), heavy_edges))
    return std::nullopt;
  return with_true_axes(recognise_grid(graph.heavy_part(least)));
}

}  // namespace toporank
