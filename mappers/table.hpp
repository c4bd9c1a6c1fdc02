#pragma once

#include <vector>

#include "search/search.hpp"

namespace toporank {

/// What a mapper offers. The planner scores and compares; a mapper need not.
struct Proposal {
  /// How far the planner can still better the placements.
  enum class Finish {
    nodes_only,  ///< The order inside each node is yet to be found.
    searched,
    compact,  ///< No other mapper is likely to do better, nor to load a node less.
    optimal,  ///< By the objective and then by the ranks moved, so there is nothing to refine.
  };

  MapperName mapper;
  /// If vertex 0 is pinned, each has it in a slot that the tree's symmetry maps to its own.
  std::vector<Placement> placements;
  Finish finish = Finish::searched;
};

/// Runs the mappers of the table that apply, in order, until one leaves nothing to search for.
std::vector<Proposal> propose(const Search& search);

}  // namespace toporank
