#pragma once

#include <optional>
#include <vector>

#include "model/graph.hpp"
#include "model/grid.hpp"

namespace toporank {

/// A grid that a plain graph resembles. It is a guess: what is built on it is scored on the graph.
struct FoundGrid {
  Grid grid;                      ///< Each offset has the mean weight of its edges.
  std::vector<Vertex> vertex_at;  ///< Of each cell.
  bool regular;                   ///< All edges of an offset have one weight.
};

/// Finds any stencil if ranks are in row-major order. In any other order, finds a stencil whose
/// edges, or whose heaviest edges, join just the face neighbours.
std::optional<FoundGrid> recognise_grid(const Graph& graph);

}  // namespace toporank
