#pragma once

#include "launchers/launchers.hpp"

namespace toporank {

/// A machine file that lists each host once, since Hydra makes a host that recurs into several
/// nodes. If wrapping round that file does not give the placement, the command adds -rankmap.
LaunchFiles write_hydra(const LaunchRequest& request);

/// Whether a machine file alone gives this placement.
bool fits_machine_file(const std::vector<int>& node_of_rank);

/// Why MPICH would mishandle this placement as a -rankmap; empty if it would not.
std::string rankmap_obstacle(const std::vector<int>& node_of_rank);

}  // namespace toporank
