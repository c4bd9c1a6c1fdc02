#pragma once

#include <memory>
#include <vector>

#include "model/options.hpp"
#include "search/task.hpp"

namespace toporank {

/// Below this a search takes a few milliseconds.
inline constexpr int small_graph_edges = 1000;

/// Which methods a search may use.
struct Methods {
  bool scotch;
  bool strips;
  bool anneal;
};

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
/// tasks follow from the problems and the options alone. A level is `minor` if it lies inside the
/// nodes, where a cut costs little. It gets less work.
void improve(std::vector<BestPartition>& searches, Methods methods, const Options& options,
             bool minor, Workers& workers);

/// Changes the division as little as it can, so that `vertex` is in `part`.
void force_into_part(BestPartition& search, Vertex vertex, int part, const Options& options,
                     Workers& workers);

}  // namespace toporank
