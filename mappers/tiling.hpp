#pragma once

#include "mappers/table.hpp"

namespace toporank {

/// Exact tilings of a declared or recognised grid on an even machine; otherwise nothing.
Proposal propose_tilings(const Problem& problem, const Options& options);

}  // namespace toporank
