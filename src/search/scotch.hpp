#pragma once

#include <cstdint>

#include "search/partition.hpp"

namespace toporank {

/// Recursive bisection: Scotch cuts at a loose tolerance, where it does best, and single moves then
/// make each cut exact, or as nearly so as the widths of the vertices allow.
Partition scotch_parts(const PartitionProblem& problem, std::uint64_t seed);

}  // namespace toporank
