#pragma once

#include <vector>

#include "model/options.hpp"
#include "model/problem.hpp"
#include "partition/task.hpp"

namespace toporank {

/// What a mapper offers. The planner scores and compares; a mapper need not.
struct Proposal {
  MapperName mapper;
  /// If vertex 0 is pinned, each has it in a slot that the tree's symmetry maps to its own.
  std::vector<Placement> placements;
  /// No other mapper is likely to do better.
  bool conclusive = false;
};

/// Runs the mapper that the options name, or for `auto` each that suits until one is conclusive.
std::vector<Proposal> propose(const Problem& problem, const Options& options, Workers& workers);

}  // namespace toporank
