#pragma once

#include <cstdint>

#include "search/partition.hpp"

namespace toporank {

/// A problem in which tightly bound vertices have become one, and so move as one.
struct Coarsening {
  PartitionProblem problem;
  std::vector<Vertex> cluster_of;  ///< For each vertex of the finer problem.

  Partition coarser(const Partition& fine) const;
  Partition finer(const Partition& coarse) const;
};

/// No cluster gets wider than `max_width`. Unless `parts` is empty, none spans two of them.
Coarsening coarsen(const PartitionProblem& fine, const Partition& parts, int max_width,
                   std::uint64_t seed);

}  // namespace toporank
