#pragma once

#include "mappers/split.hpp"

namespace toporank {

/// Divides a graph that is a grid, whatever its sides and the parts' sizes: the best of the exact
/// tiling and of walks that snake through strips about one ideal tile wide. Empty if it is no grid.
Parts strip_parts(const Split& split);

}  // namespace toporank
