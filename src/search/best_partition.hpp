#pragma once

#include <memory>
#include <vector>

#include "search/task.hpp"

namespace toporank {

/// The best division of a problem that has been found so far.
struct BestPartition {
  std::shared_ptr<const PartitionProblem> problem;
  Partition parts;
  Cut cut;
  Partition launched;  ///< How the vertices are divided now, if they all lie within these parts.

  /// Starts from the vertices' own order.
  explicit BestPartition(PartitionProblem question);

  /// Keeps `candidate`, unless it is empty or worse.
  void offer(Partition candidate);
};

/// Improves all the problems of one level together, so that their tasks can run side by side. The
/// tasks follow from the problems, the budget and the seed alone.
void improve(std::vector<BestPartition>& searches, const Budget& budget, std::uint64_t seed,
             Workers& workers);

/// Changes the division as little as it can, so that `vertex` is in `part`.
void force_into_part(BestPartition& search, Vertex vertex, int part, std::uint64_t seed,
                     Workers& workers);

}  // namespace toporank
