#pragma once

#include <vector>

#include "model/cost.hpp"

namespace toporank {

/// The process grid for a mesh of these extents whose halo exchange costs least once it is tiled
/// onto the machine, among the grids that share the cells out nearly as evenly as any. Entries of
/// `fixed` above zero are kept. Throws if no grid fits.
std::vector<int> choose_process_grid(const std::vector<int>& extents,
                                     const std::vector<bool>& periodic,
                                     const std::vector<int>& fixed, const Machine& machine,
                                     const Distances& distances);

}  // namespace toporank
