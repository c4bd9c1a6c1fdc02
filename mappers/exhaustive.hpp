#pragma once

#include "mappers/table.hpp"

namespace toporank {

/// The optimum by the objective, and then by the ranks moved. Throws past the limit.
Proposal propose_exhaustively(const Search& search);

}  // namespace toporank
