#pragma once

#include "model/problem.hpp"
#include "objective/cost.hpp"

namespace toporank {

/// Breaks ties with swaps that cost nothing: first to lighten the busiest node, then to send
/// vertices back to the slots that they were launched in.
void settle(const Problem& problem, const Distances& distances, Placement& placement);

}  // namespace toporank
