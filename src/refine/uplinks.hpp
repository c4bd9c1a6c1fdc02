#pragma once

#include <optional>

#include "model/options.hpp"
#include "model/problem.hpp"
#include "objective/cost.hpp"

namespace toporank {

/// An exchange waits for the busiest leaf switch's uplinks, and the least total traffic between
/// switches can load one of them far above the rest. This exchanges whole nodes' ranks between
/// switches to relieve it, keeping the cost below `ceiling`. Nothing, if there is no clear relief.
std::optional<Placement> relieve_uplinks(const Problem& problem, const Options& options,
                                         const Placement& placement, Cost cost, Cost ceiling);

}  // namespace toporank
