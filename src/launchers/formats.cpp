#include "launchers/formats.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace toporank {

const std::string& host_of(const RankLayout& layout, size_t rank) {
  return layout.nodes[layout.bindings[rank].location.node].host;
}

std::string host_on_each_line(const RankLayout& layout) {
  std::string text;
  for (size_t rank = 0; rank < layout.bindings.size(); ++rank) text += host_of(layout, rank) + "\n";
  return text;
}

std::vector<int> ranks_in_slot_order(const LaunchRequest& request) {
  std::vector<int> ranks(request.slot_of_rank.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::sort(ranks.begin(), ranks.end(),
            [&](int a, int b) { return request.slot_of_rank[a] < request.slot_of_rank[b]; });
  return ranks;
}

std::vector<int> in_order_of_appearance(std::vector<int> node_of_rank) {
  std::unordered_map<int, int> position;
  for (int& node : node_of_rank) node = position.try_emplace(node, position.size()).first->second;
  return node_of_rank;
}

std::vector<NodeBlock> runs_of(const std::vector<int>& node_of_rank) {
  std::vector<NodeBlock> runs;
  for (const int node : node_of_rank) {
    if (runs.empty() || runs.back().first != node) runs.push_back({node, 1, 0});
    ++runs.back().each;
  }
  return runs;
}

}  // namespace toporank
