#pragma once

#include <cstdint>

#include "partition/partition.hpp"

namespace toporank {

struct Schedule {
  int sweeps;
  double heat;  ///< The share of proposals accepted uphill at the start: 0.2 melts, 0.02 mends.
  bool balances = false;  ///< Lowers the loads of the busiest parts, at some cost in the cut.

  void serialize(auto& archive) { archive(sweeps, heat, balances); }
};

/// Simulated annealing with soft part sizes. `start` may have wrong sizes; the result is exact.
/// Memory is vertices x parts, so larger splits go through windows.hpp.
Partition anneal(const PartitionProblem& split, const Partition& start, Schedule schedule,
                 std::uint64_t seed);

}  // namespace toporank
