#pragma once

#include "search/anneal.hpp"

namespace toporank {

/// How the coarser levels of a graph are annealed, before the graph itself.
struct CoarseLevels {
  int sweeps = 0;             ///< On each level. With none there are no such levels.
  double widest_cluster = 1;  ///< As a share of the mean part.
  bool packs = true;

  void serialize(auto& archive) { archive(sweeps, widest_cluster, packs); }
};

/// Coarsens within the parts of `start`, and anneals on each level on the way back. If `start` is
/// empty, Scotch divides the coarsest graph. The result is exact, but may be worse than the start.
Partition multilevel(const PartitionProblem& problem, Partition start, CoarseLevels levels,
                     Schedule schedule, std::uint64_t seed);

}  // namespace toporank
