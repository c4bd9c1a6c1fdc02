#pragma once

#include "search/partition.hpp"

namespace toporank {

/// Moves vertices until side 0 has exactly `left_size` of them, then lowers the cut with
/// Fiduccia-Mattheyses passes that keep it so. With `widths`, a side may be half the widest vertex
/// off.
void make_bisection_exact(const Graph& graph, int left_size, Partition& side,
                          std::span<const int> widths = {});

}  // namespace toporank
