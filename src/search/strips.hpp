#pragma once

#include "search/partition.hpp"

namespace toporank {

/// Divides a graph that is a grid, whatever its sides and the parts' sizes: the best of the exact
/// tiling and of walks that snake through strips about one ideal tile wide. Empty if it is no grid.
Partition strip_parts(const PartitionProblem& problem);

}  // namespace toporank
