#pragma once

#include "launchers/launchers.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

/// The launchers' writers and readers, and what they share.
namespace toporank {

LaunchFiles write_cray(const LaunchRequest& request);
LaunchFiles write_flux(const LaunchRequest& request);
LaunchFiles write_intel(const LaunchRequest& request);
LaunchFiles write_openmpi(const LaunchRequest& request);
LaunchFiles write_pals(const LaunchRequest& request);
LaunchFiles write_slurm(const LaunchRequest& request);

/// Hosts in the order of their ranks, as Hydra, Intel MPI, srun and Flux take them.
GivenPlacement read_machine_file(const TextFile& file, int ranks);
GivenPlacement read_rank_order(const TextFile& file, int ranks);
GivenPlacement read_rankfile(const TextFile& file, int ranks);

const std::string& host_of(const RankLayout& layout, size_t rank);
std::string host_on_each_line(const RankLayout& layout);
std::vector<int> ranks_in_slot_order(const LaunchRequest& request);

/// Renumbers nodes in the order of their first rank.
std::vector<int> in_order_of_appearance(std::vector<int> node_of_rank);

/// A term of PMI's process mapping: `nodes` consecutive nodes from `first` take `each` ranks.
struct NodeBlock {
  int first;
  int nodes;
  int each;

  bool is_continued_by(int node, int ranks) const { return first + nodes == node && each == ranks; }
  std::string text() const { return fmt::format("({},{},{})", first, nodes, each); }
};

/// A block of one node for each run of consecutive ranks.
std::vector<NodeBlock> runs_of(const std::vector<int>& node_of_rank);

}  // namespace toporank
