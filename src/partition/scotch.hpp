#pragma once

#include <cstdint>

#include "partition/partition.hpp"

namespace toporank {

/// Recursive bisection: Scotch cuts at a loose tolerance, where it does best, and single moves then
/// make each cut exact.
Partition scotch_parts(const PartitionProblem& split, std::uint64_t seed);

}  // namespace toporank
