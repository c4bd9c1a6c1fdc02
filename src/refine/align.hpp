#pragma once

#include "model/problem.hpp"

namespace toporank {

/// Exchanges equal subtrees of the machine, which costs nothing, to leave as many vertices as it
/// can where they were launched, and a pinned vertex for certain.
Placement align(const Problem& problem, const Placement& placement);

}  // namespace toporank
