#pragma once

#include <cstdint>

#include "search/partition.hpp"

namespace toporank {

/// Bin packing, for clusters that are far dearer to cut than the edges between them. Moves and
/// swaps whole vertices to lower the cut plus `price` for each rank that does not fit its part.
Partition pack(const PartitionProblem& clusters, const Partition& start, double price,
               std::uint64_t seed);

}  // namespace toporank
