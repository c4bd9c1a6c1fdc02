#pragma once

#include "mappers/split.hpp"

namespace toporank {

/// Moves vertices until side 0 has exactly `left_size` of them, then lowers the cut with
/// Fiduccia-Mattheyses passes that keep it so.
void make_bisection_exact(const Graph& graph, int left_size, Parts& side);

}  // namespace toporank
