#include "runs/world_order.hpp"

namespace toporank {

std::vector<int> nodes_after(std::span<const int> new_rank, std::span<const int> launch_nodes) {
  std::vector<int> nodes(launch_nodes.size());
  for (size_t process = 0; process < nodes.size(); ++process)
    nodes[new_rank[process]] = launch_nodes[process];
  return nodes;
}

int moved_by(std::span<const int> new_rank) {
  int moved = 0;
  for (int rank = 0; rank < std::ssize(new_rank); ++rank) moved += new_rank[rank] != rank;
  return moved;
}

std::vector<int> local_ranks(std::span<const int> new_rank, const RankLayout& layout) {
  std::vector<int> process_of(new_rank.size());
  for (int process = 0; process < std::ssize(new_rank); ++process)
    process_of[new_rank[process]] = process;
  std::vector<int> result(new_rank.size());
  std::vector<int> next(layout.nodes.size());
  for (const int process : process_of)
    result[process] = next[layout.bindings[process].location.node]++;
  return result;
}

}  // namespace toporank
