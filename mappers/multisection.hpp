#pragma once

#include <vector>

#include "model/problem.hpp"
#include "partition/best_partition.hpp"

namespace toporank {

/// Walks down the machine, dividing each group's vertices among its children. Under switches there
/// are two answers: one cuts between switches first, the other fills nodes first and then groups
/// them.
std::vector<Placement> multisect(const Problem& problem, Methods methods, const Options& options,
                                 Workers& workers);

}  // namespace toporank
