#pragma once

#include <optional>
#include <vector>

#include "model/graph.hpp"

namespace toporank {

/// Vertices laid out on a grid in row-major order.
struct Layout {
  std::vector<int> sides;
  std::vector<Vertex> vertex_at;
};

/// Recovers the coordinates of a product of paths and rings, however its vertices are numbered.
std::optional<Layout> product_layout(const Graph& graph);

}  // namespace toporank
