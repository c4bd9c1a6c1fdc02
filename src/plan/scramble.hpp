#pragma once

#include <optional>

#include "model/problem.hpp"

/// Random placements, for testing whether a program is right when its ranks move.
namespace toporank {

/// Every vertex but the first is sure to move.
Placement scrambled(Placement launch, std::uint64_t seed);

/// Obeys the constraints, and takes many vertices to other nodes than launch order and the
/// placement before the `nth` give them. Nothing, if none can change its node.
std::optional<Placement> scrambled_across_nodes(const Problem& problem, std::uint64_t seed,
                                                int nth);

}  // namespace toporank
