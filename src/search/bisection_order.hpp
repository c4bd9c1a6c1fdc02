#pragma once

#include <cstdint>
#include <vector>

#include "model/graph.hpp"

namespace toporank {

/// The vertices in an order in which every run is compact, as along a space-filling curve. `first`,
/// unless it is negative, comes first.
std::vector<Vertex> bisection_order(const Graph& graph, Vertex first, std::uint64_t seed);

}  // namespace toporank
