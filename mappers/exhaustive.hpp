#pragma once

#include "model/problem.hpp"
#include "objective/cost.hpp"

namespace toporank {

inline constexpr int exhaustive_rank_limit = 8;

/// The optimum by cost, then busiest node, then ranks moved. Throws past the limit.
Placement exhaustive_placement(const Problem& problem, const Distances& distances);

}  // namespace toporank
