#pragma once

#include "mappers/table.hpp"

namespace toporank {

/// Exact tilings of a declared or recognised grid on an even machine; otherwise nothing.
Proposal propose_tilings(const Search& search);

}  // namespace toporank
