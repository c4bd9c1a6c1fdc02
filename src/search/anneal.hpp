#pragma once

#include <cstdint>

#include "search/partition.hpp"
#include "search/presets.hpp"

namespace toporank {

/// Simulated annealing with soft part sizes. `start` may have wrong sizes. The result is exact,
/// unless vertices have widths. Memory is vertices x parts, so larger problems go through
/// windows.hpp.
Partition anneal(const PartitionProblem& problem, const Partition& start, Schedule schedule,
                 std::uint64_t seed);

}  // namespace toporank
