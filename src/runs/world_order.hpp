#pragma once

#include <span>
#include <vector>

#include "model/binding.hpp"

/// An order of MPI_COMM_WORLD gives the new rank of each launch rank.
namespace toporank {

/// The node of each rank in the given order, from that of each launch rank.
std::vector<int> nodes_after(std::span<const int> new_rank, std::span<const int> launch_nodes);

int moved_by(std::span<const int> new_rank);

/// Each process's place among the ranks of its node, once they are in the given order.
std::vector<int> local_ranks(std::span<const int> new_rank, const RankLayout& layout);

}  // namespace toporank
