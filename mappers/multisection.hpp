#pragma once

#include "mappers/table.hpp"

namespace toporank {

/// Walks down the machine, dividing each group's vertices among its children. Under switches there
/// are two answers: one cuts between switches first, the other fills nodes first and then groups
/// them. For the objective `time` it stops at the nodes, which refiners will still change.
Proposal propose_multisection(const Search& search);

/// Goes on from there: keeps each vertex's node, and finds the order inside.
Placement map_inside_nodes(const Search& search, const Placement& placement);

}  // namespace toporank
