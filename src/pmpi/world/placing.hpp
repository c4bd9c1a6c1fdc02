#pragma once

#include "pmpi/world/placer.hpp"
#include "pmpi/world/rank_variables.hpp"
#include "runtime/locate.hpp"

namespace toporank {

/// What a process has seen of itself before MPI_Init.
struct Launch {
  EarlyReads reads;
  StartConditions start;
  LoadedCode code;
  Obstacle obstacle = Obstacle::none;
};

/// Collective over the real world. Decides on a better order, and unless the mode is advise,
/// installs it. `not_from_hosts` is small, and merged over the ranks. Only the root's result is
/// filled.
WorldDecision place_world(const Channel& world, const Launch& launch, const PlaceOnNode& place,
                          const NameFilter& not_from_hosts, const Options& options);

}  // namespace toporank
