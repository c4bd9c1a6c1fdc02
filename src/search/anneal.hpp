#pragma once

#include <cstdint>

#include "search/partition.hpp"

namespace toporank {

struct Schedule {
  int sweeps;
  double heat;  ///< About the share of the boundary that a first sweep moves uphill: 0.01 mends.
  bool balances = false;  ///< Lowers the loads of the busiest parts, at some cost in the cut.

  void serialize(auto& archive) { archive(sweeps, heat, balances); }
};

/// Simulated annealing with soft part sizes. `start` may have wrong sizes. The result is exact,
/// unless vertices have widths. Memory is vertices x parts, so larger problems go through
/// windows.hpp.
Partition anneal(const PartitionProblem& problem, const Partition& start, Schedule schedule,
                 std::uint64_t seed);

}  // namespace toporank
