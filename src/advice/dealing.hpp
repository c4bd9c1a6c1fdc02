#pragma once

#include <cstdint>
#include <vector>

/// How launchers deal ranks out to nodes.
namespace toporank {

using Counts = std::vector<int>;

std::int64_t sum_of(const Counts& counts);

/// The lowest cap on each node's ranks under which all fit; the largest room if they do not.
int even_level(const Counts& room, int ranks);

/// As srun counts: one rank for each node that has room, round after round.
Counts dealt_evenly(const Counts& room, int ranks);

/// The node of each rank, if the launcher deals them out in turn or else node after node.
std::vector<int> nodes_in_order(const Counts& counts, int ranks, bool cyclic);

}  // namespace toporank
